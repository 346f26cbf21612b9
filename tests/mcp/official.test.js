// Each of the official servers does a task through `fuelcell mcp`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { everything, filesystem, folder, memory, python, serve, until } from './harness.js';

test('the official servers', async t => {
  const [repo, notes] = [folder(t), folder(t)];
  const git = (...args) => execFileSync('git', ['-C', repo, ...args], { encoding: 'utf8' }).trim();
  git('init', '--quiet');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  writeFileSync(join(repo, 'orders.csv'), 'Bärenbräu,12\nAcme,30\n');
  const servers = {
    files: { ...filesystem(notes), roots: [repo] },
    memory: { ...memory, env: { MEMORY_FILE_PATH: join(notes, 'memory.jsonl') } },
    demo: everything,
    git: python('mcp_server_git', '--repository', repo),
    time: python('mcp_server_time', '--local-timezone', 'UTC'),
  };
  const { run, value, search } = await serve(t, servers, { flags: ['--trust', '*'] });
  await until(async () => (await value('Object.keys(tools)')).length === 5);

  await t.test('filesystem sums a file in the root that it is offered', async () => {
    await until(async () => (await value('await tools.files.list_allowed_directories()')).content.includes(repo));
    await value(`const { content } = await tools.files.read_text_file({ path: '${repo}/orders.csv' });
      const total = content.trim().split('\\n').reduce((sum, line) => sum + Number(line.split(',')[1]), 0);
      await tools.files.write_file({ path: '${repo}/total.txt', content: String(total) })`);
    assert.equal(readFileSync(join(repo, 'total.txt'), 'utf8'), '42');
  });

  await t.test('git commits it', async () => {
    const log = await value(`const repo_path = '${repo}';
      await tools.git.git_add({ repo_path, files: ['total.txt'] });
      await tools.git.git_commit({ repo_path, message: 'Add the total' });
      await tools.git.git_log({ repo_path })`);
    assert.ok(log.includes(git('rev-parse', 'HEAD')), log);
    assert.equal(git('show', 'HEAD:total.txt'), '42');
  });

  await t.test('memory keeps a graph, which is given once', async () => {
    const entity = { name: 'Bärenbräu', entityType: 'customer', observations: ['ordered 12'] };
    assert.deepEqual(await value(`await tools.memory.create_entities({ entities: [${JSON.stringify(entity)}] })`), { entities: [entity] });
    assert.deepEqual(await value(`await tools.memory.search_nodes({ query: 'ordered' })`), { entities: [entity], relations: [] });
  });

  await t.test('time converts between zones, and rejects an unknown one', async () => {
    const convert = zone => `await tools.time.convert_time({ source_timezone: 'UTC', time: '09:00', target_timezone: '${zone}' })`;
    assert.match((await value(convert('Asia/Kolkata'))).target.datetime, /T14:30:00\+05:30$/);
    assert.match((await run(convert('Nowhere/Land'))).error.message, /Nowhere\/Land/);
  });

  await t.test('everything has its resources listed, its links followed and its instructions read', async () => {
    const { resources, resourceTemplates } = await value('await tools.demo.list_resources()');
    assert.ok(resources.length > 1 && resourceTemplates.length > 0);
    const [link, [read]] = await value(`const link = (await tools.demo.get_resource_links({ count: 2 })).at(-1);
      [link, await tools.demo.read_resource({ uri: link.uri })]`);
    assert.deepEqual([link.type, read.uri], ['resource_link', link.uri]);
    assert.match(read.text, /^Resource 2/);
    assert.match(await search('sum of two numbers'), /\n\/\/ demo says of its tools: # Everything Server/);
  });
});
