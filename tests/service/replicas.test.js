import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../mcp/harness.js';
import { answer, approve, cli, cliJson, events, onEachDatabase, serve, sharedPostgres, sql, sqlite, team } from './harness.js';

const own = { tools: [{ name: 'own' }] };

onEachDatabase(open => {
  test('any replica takes a ruling, streams events and cancels', async t => {
    const { agent, tokens, database, flags } = await team(t, open);
    const second = await serve(t, database, flags);
    const [far, farApprover] = [second.as(tokens.agent), second.as(tokens.approver)];
    const { runId } = await agent.run("console.log(await tools.own()); await tools.mail.send(); 'end'", own);
    const [near, heard] = await Promise.all([agent, far].map(async it => ({ all: Array.fromAsync(events(await it.send(`/v1/runs/${runId}/events`))) })));

    const report = await far.rule(runId, answer(0, 'hello'));
    assert.deepEqual([report.pending[0].tool, report.console[0].text], ['mail:send', 'hello']);
    assert.equal((await far.rule(runId, answer(1))).http, 403);
    assert.equal((await farApprover.rule(runId, approve(1))).value, 'end');
    assert.deepEqual(await heard.all, await near.all);
    assert.equal((await far.cancel((await agent.run('await tools.own()', own)).runId)).error.code, 'CANCELLED');
  });

  test('an answer through another replica needs no replay', async t => {
    const { agent, tokens, database, flags } = await team(t, open);
    const far = (await serve(t, database, flags)).as(tokens.agent);
    const { runId } = await agent.run('for (let n = 0; n < 900; n++) await tools.own()', own);
    for (let id = 0; id < 25; id++) await far.rule(runId, answer(id));
    sql(database, "UPDATE journals SET lines = 'damaged' WHERE record = 0");
    // The holder sends its report only if that comes at once, which on a busy machine it may not.
    let id = 25;
    const { calls, omitted } = await until(async () => far.rule(runId, answer(id++)).then(it => it.pending && it));
    assert.deepEqual([calls.length, omitted.calls], [20, id + 1 - 20]);
  });

  test("a call's result is stored even if no record follows it", async t => {
    const { agent, database, server } = await team(t, open);
    agent.run('await tools.db.get(); await new Promise(done => setTimeout(done, 200_000))').catch(() => {});
    const { runId } = await until(async () => (await agent.list()).runs[0]);
    await until(async () => (await agent.get(runId)).calls[0].outcome === 'ok');
    await server.stop();
    assert.deepEqual((await cliJson(database, 'runs', 'show', runId)).calls.map(call => call.result), [7]);
  });

  test('past 32, runs that wait for a person leave the server, and still take their rulings', async t => {
    const { agent, approver, database } = await team(t, open);
    const runs = await Promise.all(Array.from({ length: 36 }, () => agent.run('await tools.mail.send()')));
    await until(() => sql(database, 'SELECT count(*) FROM runs WHERE holder IS NOT NULL') === '32');
    for (const { runId } of runs) assert.equal((await approver.rule(runId, approve(0))).value, 'sent');
  });

  test('the runs of a killed replica go on, and its call in flight is in doubt', async t => {
    const { agent, tokens, database, flags, server } = await team(t, open);
    const other = await serve(t, database, flags);
    const [far, farApprover] = [other.as(tokens.agent), other.as(tokens.approver)];
    const waiting = await agent.run('await tools.own()', own);
    agent.run('await tools.slow()').catch(() => {});
    const { runId } = await until(async () => (await agent.list('status=running')).runs[0]);
    await server.stop();

    assert.equal((await far.rule(waiting.runId, answer(0, 5))).value, 5);
    assert.equal((await far.rule(runId)).pending[0].reason, 'in_doubt');
    assert.equal((await farApprover.rule(runId, approve(0))).http, 409);
    assert.match((await cli(database, 'runs', 'approve', runId, '0')).stderr, /in_doubt.*--again/);
    assert.equal((await cli(database, 'runs', 'answer', runId, '0', '"looked up"')).code, 0);
    assert.equal((await far.rule(runId)).value, 'looked up');
  });

  test('a stop lets runs finish, and a ruling waits for the next start', async t => {
    const { agent, tokens, database, flags, server } = await team(t, open);
    const [paused, unwanted] = [await agent.run('await tools.mail.send()'), await agent.run('await tools.mail.send()')];
    const going = agent.run("await tools.db.get(); await new Promise(done => setTimeout(done, 2000)); 'late'");
    await until(async () => (await agent.list()).runs.length === 3);
    assert.equal(await server.stop('SIGTERM'), 0);
    assert.equal((await going).value, 'late');

    assert.match((await cli(database, 'runs', 'approve', paused.runId)).stderr, /kept/);
    const tooLate = await cli(database, 'runs', 'deny', paused.runId);
    assert.deepEqual([tooLate.code > 0, tooLate.stdout], [true, '']);
    assert.match(tooLate.stderr, /a ruling on call 0 is already kept/);
    await cli(database, 'runs', 'cancel', unwanted.runId);
    const next = (await serve(t, database, flags)).as(tokens.agent);
    await until(async () => (await next.get(paused.runId)).value === 'sent');
    assert.equal((await cliJson(database, 'runs', 'show', paused.runId)).rulings[0].by, 'operator');
    const heard = await Array.fromAsync(events(await next.send(`/v1/runs/${unwanted.runId}/events`)));
    assert.deepEqual(heard.map(it => it.code ?? it.type), ['held', 'paused', 'CANCELLED']);
  });

  test('after a crash of the only server, a denial or a cancel that is accepted holds', async t => {
    const { agent, tokens, database, flags, server } = await team(t, open);
    const start = async () => (await agent.run('await Promise.all([tools.mail.send(), tools.mail.send()])')).runId;
    const [twice, swept, cancelled] = [await start(), await start(), await start()];
    await server.stop();
    const runs = (...words) => cli(database, 'runs', ...words);
    await Promise.all([runs('approve', twice), runs('approve', swept, '0', '--for-tool'), runs('approve', cancelled)]);
    const [cancel, ...denials] = await Promise.all([runs('cancel', cancelled), runs('deny', twice, '1'), runs('deny', swept, '1')]);
    for (const { stderr } of denials) assert.match(stderr, /a ruling on call 1 is already kept/);
    assert.deepEqual([cancel.code, cancel.stderr], [0, '']);

    const next = (await serve(t, database, flags)).as(tokens.agent);
    for (const id of [twice, swept]) await until(async () => (await next.get(id)).success);
    const { error, calls } = await next.get(cancelled);
    assert.deepEqual([error.code, calls.map(call => call.outcome)], ['CANCELLED', ['not_started', 'not_started']]);
  });
});

test('a replica that was taken for dead starts no further call, and takes new runs', async t => {
  const { agent, approver, tokens, database, flags, server } = await team(t, sharedPostgres);
  const far = (await serve(t, database, flags)).as(tokens.approver);
  const { runId } = await agent.run('await tools.mail.send()');
  process.kill(server.pid, 'SIGSTOP');
  assert.equal((await far.rule(runId, approve(0))).value, 'sent');
  process.kill(server.pid, 'SIGCONT');
  await until(async () => (await agent.rule(runId)).value === 'sent');
  assert.equal((await approver.rule(runId, approve(0))).http, 409);
  assert.equal((await cli(database, 'runs', 'show', runId)).stdout.match(/begin/g).length, 1);

  const next = await agent.run('await tools.mail.send()');
  await server.stop();
  assert.equal((await far.rule(next.runId, approve(0))).value, 'sent');
});

test('a run is freed whose holder died without a job in the queue', async t => {
  const { agent, approver, database } = await team(t, sharedPostgres);
  const { runId } = await agent.run('await tools.mail.send()');
  sql(database, "UPDATE runs SET holder = 'gone', epoch = epoch + 1");
  await until(() => sql(database, 'SELECT holder FROM runs') === '');
  await until(async () => (await approver.rule(runId, approve(0))).value === 'sent');
});

test('the queue forgets processes that are long gone, and one that only slept comes back', async t => {
  const { agent, tokens, database, flags, server } = await team(t, sharedPostgres);
  const sleeper = sql(database, 'SELECT id FROM apalis.workers');
  const count = rows => sql(database, `SELECT count(*) FROM apalis.${rows}`);
  process.kill(server.pid, 'SIGSTOP');
  sql(database, "UPDATE apalis.workers SET last_seen = now() - interval '2 hours'");
  const far = (await serve(t, database, flags)).as(tokens.approver);
  await until(() => count("jobs WHERE status = 'Done'") === '1');
  await serve(t, database, flags);
  assert.deepEqual([count('jobs'), count('workers')], ['2', '2']);

  process.kill(server.pid, 'SIGCONT');
  await until(() => count(`jobs WHERE status = 'Running' AND lock_by = '${sleeper}'`) === '1');
  assert.equal((await far.rule((await agent.run('await tools.mail.send()')).runId, approve(0))).value, 'sent');
});

test('a cancel holds even if it comes while the run is being taken up', async t => {
  const { agent, tokens, database, flags, server } = await team(t, sqlite);
  const { runId } = await agent.run('let n = 0; for (let i = 0; i < 1e7; i++) n += i; await tools.mail.send()');
  await server.stop();
  const next = await serve(t, database, flags);
  const approving = next.as(tokens.approver).rule(runId, { id: 5, action: 'deny' });
  await sleep(100);
  await until(async () => (await next.as(tokens.agent).cancel(runId)).status === 'failed');
  await approving;
  assert.equal((await cliJson(database, 'runs', 'show', runId)).error.code, 'CANCELLED');
});
