// Runs each case of quirks.jsonl against a server that has the case's quirk. The cases are
// model-written, after public bug reports.
//
// A case may give the server's `hello` members, the tool's `schema` and `outputSchema`, the members
// of its `reply`, stray text `before` that reply, further keys for its `entry` in the servers file,
// fuelcell's `env`, and the call's `args`. With no `reply` the tool echoes its arguments and the
// variable X. The case may `expect` that the call `works`, `rejects` or is `refused` as unknown, that
// what the script gets `shows` each text or is exactly `value`, that the error has `data`, that the
// call has an `outcome`, and that the report `warns` of a text.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { FUELCELL, folder, node } from './harness.js';

const KEYS = 'id hello schema outputSchema reply before entry env args expect shows value data outcome warns'.split(' ');

for (const line of readFileSync(new URL('quirks.jsonl', import.meta.url), 'utf8').trim().split('\n')) {
  const quirk = JSON.parse(line);
  test(`a server with a quirk: ${quirk.id}`, t => {
    assert.deepEqual(Object.keys(quirk).filter(key => !KEYS.includes(key)), []);
    const cwd = folder(t);
    const m = { ...node('servers/quirk.js', join(cwd, 'case.json')), ...quirk.entry };
    const files = { 'case.json': line, 'x.env': '# a comment\nX=from-file\n', 'servers.json': JSON.stringify({ mcpServers: { m } }) };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const script = `try { return { works: await callTool('m:t', ${quirk.args ?? '{}'}) } }
      catch (error) { return { rejects: { message: error.message, ...error } } }`;
    const options = { cwd, env: { ...process.env, ...quirk.env }, encoding: 'utf8', input: '' };
    const { stdout, stderr } = spawnSync(FUELCELL, ['run', '--json', '--mcp', 'servers.json', '-e', script], options);

    const { value, error, calls, warnings = [] } = JSON.parse(stdout || assert.fail(stderr));
    const ending = error?.code === 'VALIDATION_ERROR' ? 'refused' : Object.keys(value ?? {})[0];
    const seen = JSON.stringify(value ?? error);
    assert.ok(quirk.expect.split('|').includes(ending), seen);
    for (const text of quirk.shows ?? []) assert.ok(seen.includes(text), `${seen} lacks ${text}`);
    if ('value' in quirk) assert.deepEqual(value.works, quirk.value);
    if ('data' in quirk) assert.deepEqual(value.rejects.data, quirk.data);
    if ('outcome' in quirk) assert.equal(calls[0].outcome, quirk.outcome);
    if ('warns' in quirk) assert.ok(warnings.some(it => it.message.includes(quirk.warns)), JSON.stringify(warnings));
  });
}
