import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { FUELCELL, connectHttp, folder, reply, serve as serveMcp, until } from '../mcp/harness.js';
import { answer, approve, canned, cli, onEachDatabase, serve, sql, team } from './harness.js';

/** Its hash is in the fixture, which is never made anew. */
const TOKEN = 'fuelcell_a49c89adf62b878bcb4ca7c2c5febb995712ce96359dc79ffb11121aa6161fef';

test('the token, session, runs and kept ruling in a database of schema 1 all still work', async t => {
  const file = join(folder(t), 'runs.db');
  copyFileSync(new URL('v1.db', import.meta.url), file);
  const server = await serve(t, `sqlite:${file}`, canned(t));
  const agent = server.as(TOKEN);
  const [approved, deferred, ended] = (await agent.list()).runs.map(run => run.runId);
  assert.equal((await agent.get(ended)).value, 'sent');
  await until(async () => (await agent.get(approved)).value === 'sent');

  const request = ["store('n', await tools.own()); load('text').length", { session: 's', tools: [{ name: 'own' }] }, { 'idempotency-key': 'k' }];
  assert.equal((await agent.run(...request)).runId, deferred);
  assert.equal((await agent.rule(deferred, answer(0, 5))).value, 3000);
  assert.deepEqual((await agent.run("[load('n'), load('text').length]", { session: 's' })).value, [5, 3000]);

  const client = await connectHttp(t, `${server.url}/mcp`, TOKEN, '2026-07-28');
  assert.equal(reply(await client.callTool({ name: 'run_script', arguments: { code: "load('over')" } })).value, 'mcp');
});

/** Does what a later release's migration might. */
function migrate(database) {
  const tables = ['tokens', 'logins', 'runs', 'journals', 'shared_values', 'shared_places', 'sessions', 'mcp_sessions', 'messages'];
  for (const table of tables) sql(database, `ALTER TABLE ${table} ADD COLUMN later TEXT`);
  sql(database, "INSERT INTO fuelcell_migrations (version, description, success, checksum, execution_time) SELECT 2, '', success, checksum, 0 FROM fuelcell_migrations");
}

onEachDatabase(open => {
  test('servers go on, and start, after a later release has added to the tables', async t => {
    const { agent, approver, database, flags } = await team(t, open);
    await agent.run("store('text', 'x'.repeat(3000)); await tools.db.get()", { session: 's' });
    migrate(database);
    const { runId } = await agent.run("store('n', await tools.mail.send()); load('text').length", { session: 's' });
    assert.equal((await approver.rule(runId, approve(0))).value, 3000);
    const { stdout } = await cli(database, 'tokens', 'create', 'later');
    assert.equal((await (await serve(t, database, flags)).as(stdout.trim()).run('await tools.db.get()')).value, 7);
  });
});

test('`mcp` records on a later database, and does not start on one that it cannot use', async t => {
  const env = { XDG_STATE_HOME: folder(t) };
  const database = `sqlite:${join(env.XDG_STATE_HOME, 'fuelcell/runs.db')}`;
  await cli(database, 'runs', 'list');
  migrate(database);
  const { value, runs } = await serveMcp(t, {}, { flags: canned(t), env });
  await value('await tools.db.get()');
  assert.equal(JSON.parse(await runs('list', '--json')).length, 1);

  sql(database, 'UPDATE compatibility SET oldest = 2');
  const { status, stderr } = spawnSync(FUELCELL, ['mcp'], { env: { ...process.env, ...env }, input: '', encoding: 'utf8' });
  assert.equal(status, 2);
  assert.match(stderr, /upgrade fuelcell/);
});
