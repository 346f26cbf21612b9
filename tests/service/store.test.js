import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { test } from 'node:test';
import { FUELCELL, configure, folder, serve as serveMcp, until } from '../mcp/harness.js';
import { canned, cli, cliJson, onEachDatabase, psql, serve, sharedPostgres, sql, team } from './harness.js';

onEachDatabase(open => {
  test('a message of a later release is refused, and keeps no other back', async t => {
    const { agent, tokens, database, flags, server } = await team(t, open);
    const { runId } = await agent.run('await tools.mail.send()');
    await server.stop('SIGTERM');
    sql(database, `INSERT INTO messages (id, run, sent, body) VALUES ('later', '${runId}', 1, '"snooze"')`);
    assert.match((await cli(database, 'runs', 'approve', runId)).stderr, /kept/);
    const next = (await serve(t, database, flags)).as(tokens.agent);
    await until(async () => (await next.get(runId)).value === 'sent');
    assert.match(sql(database, "SELECT answer FROM messages WHERE id = 'later'"), /earlier release/);
  });
});

test('a SQLite path may start with ~, and have the characters of a URL', async t => {
  const HOME = folder(t);
  execFileSync(FUELCELL, ['tokens', 'create', 'agent', '--database', 'sqlite:~/my%20runs?#.db'], { env: { HOME }, cwd: folder(t) });
  assert.equal((await cliJson(`sqlite:${HOME}/my%20runs?#.db`, 'tokens', 'list')).length, 1);
});

test("on Postgres, the runs of `mcp` are their user's own", async t => {
  const database = await sharedPostgres();
  const [servers, flags] = [configure(t, {}), [...canned(t), '--database', database]];
  const start = USER => serveMcp(t, servers, { flags, env: { USER } });
  const [ana, operator] = [await start('ana'), await start('operator')];
  await ana.value('await tools.db.get()');
  const [runId] = (await ana.run('await tools.mail.send()')).approval.match(/[0-9a-f]{32}/);
  await operator.value('await tools.db.get()');
  await ana.client.close();
  assert.match((await operator.result({ runId })).text, /no such run/);

  const owners = async (...words) => (await cliJson(database, 'runs', 'list', ...words)).map(run => run.owner);
  assert.deepEqual(await owners(), [`operator@${hostname()}`]);
  for (const action of ['show', 'approve', 'cancel']) assert.match((await cli(database, 'runs', action, runId)).stderr, /belongs to ana@.*--all-users/);
  assert.equal((await cli(database, 'runs', 'prune', '--older-than', '0s')).stdout, 'pruned: 1\n');
  assert.deepEqual(await owners('--all-users'), [`ana@${hostname()}`, `ana@${hostname()}`]);
  await cli(database, 'runs', 'approve', runId, '--all-users');
  assert.equal((await (await start('ana')).result({ runId })).value, 'sent');
});

/** Does `statement` in a transaction, which commits once `action` waits for its locks. */
async function meanwhile(database, statement, action) {
  const session = spawn(...psql(database));
  session.stdin.write(`BEGIN; ${statement}; SELECT 1;\n`);
  await once(session.stdout, 'data');
  const result = action();
  await until(() => sql(database, 'SELECT count(*) FROM pg_locks WHERE NOT granted') !== '0');
  session.stdin.end('COMMIT;\n');
  assert.equal((await once(session, 'exit'))[0], 0);
  return result;
}

test('a prune and a new run can meet at one shared value, in either order', async t => {
  const { agent, database } = await team(t, sharedPostgres);
  await agent.run("store('text', 'x'.repeat(3000))", { session: 's' });
  const use = () => agent.run("await tools.mail.send(load('text').length)", { session: 's' });
  const { runId } = await use();
  const place = sql(database, 'DELETE FROM shared_places RETURNING place');
  const taking = `INSERT INTO shared_places (run, place, hash) SELECT '${runId}', ${place}, hash FROM shared_values`;
  assert.equal((await meanwhile(database, taking, () => cli(database, 'runs', 'prune'))).stdout, 'pruned: 0\n');
  assert.equal((await agent.get(runId)).pending[0].args, 3000);

  sql(database, 'DELETE FROM shared_places');
  const next = await meanwhile(database, 'DELETE FROM shared_values', use);
  assert.equal((await agent.get(next.runId)).pending[0].args, 3000);
});
