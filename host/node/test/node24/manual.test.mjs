// Type-checks and runs each `ts` block of the manual. The comment after a `console.log` is what it prints.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { home, node, scratch } from '../harness.mjs';

const repository = join(home, '../..');
const pages = ['README.md', ...readdirSync(join(repository, 'docs')).filter(name => name.endsWith('.md')).map(name => `docs/${name}`)];
const blocks = pages.flatMap(page => Array.from(readFileSync(join(repository, page), 'utf8').matchAll(/^```ts\n(.*?)^```/gms), it => ({ page, code: it[1] })));

const MODEL = `import type { LanguageModel } from 'ai';
  // @ts-ignore
  import { scriptedModel } from '../test/fixtures/model.mjs';
  export const model: LanguageModel = scriptedModel('await tools.refund({ dollars: 900 })');`;

test("the manual's TypeScript has the right types, and prints what is shown", async t => {
  // Inside the package, its name resolves to itself.
  const folder = scratch(t, home);
  symlinkSync(join(repository, 'tests/mcp/servers/echo.js'), join(folder, 'server.mjs'));
  writeFileSync(join(folder, 'model.mts'), MODEL);
  const files = blocks.map((_, index) => `${index}.mts`);
  for (const [index, file] of files.entries()) writeFileSync(join(folder, file), blocks[index].code.replace('./model.js', './model.mts'));

  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--allowImportingTsExtensions', '--module', 'nodenext', '--target', 'es2023'];
  assert.equal((await node([join(home, 'node_modules/typescript/bin/tsc'), ...flags, ...files, '../test/types.mts'], { cwd: folder })).stdout, '');

  assert.ok(blocks.length > 10);
  const env = { ...process.env, XDG_STATE_HOME: folder, MASTRA_TELEMETRY_DISABLED: '1' };
  for (const [index, { page, code }] of blocks.entries()) {
    const shown = Array.from(code.matchAll(/console\.log\(.*\); +\/\/ (.*)/g), it => it[1]).join(' ');
    const { status, stdout, stderr } = await node([files[index]], { cwd: folder, env });
    assert.deepEqual([status, stderr, stdout.trim().replace(/\s+/g, ' ')], [0, '', shown], `${page}:\n${code}\n${stdout}${stderr}`);
  }
});
