import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { configure, folder, node } from '../mcp/harness.js';
import { answer, approve, cliJson, client, freePort, serve, startPostgres, token } from './harness.js';

const RUNS = Number(process.env.RUNS ?? 2000);
const KILLS = 10;
const CALLERS = 48;

const script = n => `const a = await tools.effects.add({ line: '${n}a' });
  const [b, c] = await Promise.all([tools.effects.guarded({ line: '${n}b' }), tools.own()]); [a, b, c]`;

test('no run is lost and no effect happens twice, while replicas are killed and the database restarts', async t => {
  const postgres = await startPostgres();
  const [database, file] = [postgres.create(), join(folder(t), 'effects')];
  writeFileSync(file, '');
  const effects = () => readFileSync(file, 'utf8').split('\n').slice(0, -1);
  const servers = configure(t, { effects: node('../service/effects.js', file) });
  const bearer = await token(database, 'caller', 'approve');
  const start = port => serve(t, database, ['--mcp', servers, '--trust', 'effects:add', '--listen', `127.0.0.1:${port}`]);
  const ports = [await freePort(), await freePort(), await freePort()];
  const replicas = await Promise.all(ports.map(start));
  const clients = replicas.map(({ url }) => client(url, bearer));

  let seed = 1;
  const pick = () => (seed = (seed * 48271) % 2147483647) % 3;
  const [ids, counts] = [[], { started: 0, ended: 0, retries: 0, inDoubt: 0 }];

  /** What a careful caller does: it looks up a call that is in doubt before it rules. */
  function rule({ id, args, reason }) {
    if (reason !== 'in_doubt') return reason === 'ask' ? approve(id) : answer(id, 'own');
    counts.inDoubt++;
    return { ...(effects().includes(args.line) ? answer(id, args.line) : approve(id)), pendingFor: reason };
  }

  async function see(n) {
    let report = {};
    while (!['succeeded', 'failed'].includes(report.status)) {
      const to = clients[pick()];
      const sent = ids[n] ? to.rule(ids[n], ...(report.pending ?? []).map(rule)) : to.run(script(n), { tools: [{ name: 'own' }] }, { 'idempotency-key': `run-${n}` });
      report = await sent.catch(() => ({ http: 503 }));
      assert.ok([200, 409, 503].includes(report.http), JSON.stringify(report));
      ids[n] ??= report.runId;
      if (report.http !== 200) await sleep(200, counts.retries++);
    }
    assert.deepEqual(report.value, [`${n}a`, `${n}b`, 'own'], JSON.stringify(report));
    counts.ended++;
  }

  const calling = Promise.all(Array.from({ length: CALLERS }, async () => {
    while (counts.started < RUNS) await see(counts.started++);
  }));
  const harm = async () => {
    for (let kill = 1; kill <= KILLS; kill++) {
      while (counts.ended < (RUNS * kill) / (KILLS + 1)) await sleep(10, null, { signal: t.signal });
      const victim = pick();
      await replicas[victim].stop('SIGKILL');
      if (kill === KILLS / 2) postgres.crash();
      replicas[victim] = await start(ports[victim]);
    }
  };
  await Promise.all([calling, harm()]);

  assert.deepEqual(effects().sort(), ids.flatMap((_, n) => [`${n}a`, `${n}b`]).sort());
  const recorded = await cliJson(database, 'runs', 'list', '--limit', String(2 * RUNS));
  assert.deepEqual(recorded.map(run => `${run.runId} ${run.status}`).sort(), ids.map(id => `${id} succeeded`).sort());
  assert.ok(counts.inDoubt > 0, 'no kill hit a call');
  t.diagnostic(JSON.stringify(counts));
});
