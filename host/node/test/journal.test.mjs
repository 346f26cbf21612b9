import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Sandbox, ToolError } from 'fuelcell';
import { deferred, memoryStore, program, scratch } from './harness.mjs';

function mailroom(options) {
  const made = [];
  const record = (args, call) => (made.push(call.tool), args);
  return { made, sandbox: new Sandbox({ tools: { read: record, 'mail:send': record }, ask: ['mail:*'], ...options }) };
}

const CODE = '[await tools.read(1), await tools.mail.send(2).catch(e => e.message)]';

test('a paused run takes each kind of ruling, and repeats no call', async () => {
  const { sandbox, made } = mailroom();
  const { journal, pending, success } = await sandbox.run(CODE);
  assert.deepEqual([success, pending], [false, [{ id: 1, tool: 'mail:send', args: 2, reason: 'ask' }]]);
  const resumed = async rulings => (await sandbox.resume(journal, rulings)).value[1];
  assert.equal(await resumed({ answer: { 1: 2n ** 70n } }), 2n ** 70n);
  assert.equal(await resumed({ fail: { 1: 'bounced' } }), 'bounced');
  assert.match(await resumed({ deny: [1] }), /denied/);
  assert.match(await resumed({ rulings: [{ id: 1, action: 'deny', message: 'too late' }] }), /too late/);
  assert.equal((await sandbox.resume(journal, { approve: [0] })).error.code, 'INVALID_REQUEST');
  const done = await sandbox.resume(journal, { approve: [1] });
  assert.deepEqual((await new Sandbox().replay(done.journal)).value, [1, 2]);
  assert.deepEqual(made, ['read', 'mail:send']);
});

test('a tool leaves its answer to a ruling', async () => {
  const sandbox = new Sandbox({ tools: { person: { description: 'Asks' }, later: () => Promise.reject(ToolError.deferred()) } });
  const attend = pending => pending.map(({ id, reason }) => ({ id, action: 'answer', value: reason }));
  assert.deepEqual((await sandbox.run('[await tools.person(), await tools.later()]', { attend })).value, ['deferred', 'deferred']);
  assert.equal((await sandbox.run('await tools.person()', { attend() {} })).pending.length, 1);
});

test('attend takes either form of rulings, and any other is logged', async () => {
  const logged = [];
  const sandbox = new Sandbox({ tools: { mail: () => 'sent' }, ask: ['mail'], onError: error => logged.push(error.message) });
  assert.equal((await sandbox.run('await tools.mail()', { attend: async () => ({ approve: [0] }) })).value, 'sent');
  assert.equal((await sandbox.run('await tools.mail()', { attend: () => true })).pending.length, 1);
  assert.match(logged.join(), /^rulings must be/);
});

test('a store stops a second resume, and one that fails stops the run', async () => {
  const logged = [];
  const [{ sandbox, made }, store] = [mailroom({ onError: error => logged.push(error.message) }), memoryStore()];
  const lines = await store.read((await sandbox.run(CODE, { store })).runId);
  const reports = await Promise.all([0, 1].map(() => sandbox.resume(lines, { approve: [1], store })));
  assert.deepEqual(reports.map(report => report.error?.code).sort(), ['INTERNAL_ERROR', undefined]);
  assert.deepEqual([made, logged], [['read', 'mail:send'], ['another worker has this run']]);
});

test('a run survives the death of its process, with the call in doubt', async t => {
  const file = join(scratch(t), 'run.journal');
  const { status } = await program(`import { Sandbox } from 'fuelcell';
    const tools = { read: n => n, 'mail:send': () => process.kill(process.pid, 'SIGKILL') };
    await new Sandbox({ tools }).run(${JSON.stringify(CODE)}, { journalFile: ${JSON.stringify(file)} });`);
  assert.equal(status, 'SIGKILL');
  const { sandbox, made } = mailroom({ ask: [] });
  assert.equal((await sandbox.resume({ file })).pending[0].reason, 'in_doubt');
  assert.deepEqual((await sandbox.resume({ file }, { answer: { 1: 'it went' } })).value, [1, 'it went']);
  assert.deepEqual([(await sandbox.replay({ file })).value, made], [[1, 'it went'], []]);
});

test('a live run is followed and ruled on through its events', async () => {
  const run = await mailroom().sandbox.start(`console.log('go'); ${CODE}`);
  const types = [];
  for await (const event of run) {
    types.push(event.type);
    if (event.type === 'held') await run.rule({ approve: [event.id] });
  }
  assert.deepEqual(types, ['console', 'call_started', 'call_finished', 'held', 'ruled', 'call_started', 'call_finished', 'ended']);
  assert.deepEqual([(await run.report()).value, await run.pending()], [[1, 2], []]);
  for await (const event of run.events(7)) assert.deepEqual(event, { number: 7, runId: run.id, type: 'ended', success: true });
  await assert.rejects(run.rule({ approve: [9] }));
});

test('a live run is paused, started again and cancelled', async () => {
  const { sandbox, made } = mailroom();
  const first = await sandbox.start(`${CODE}; await tools.hang()`, { tools: { hang() {} } });
  await first.pending();
  const reached = deferred();
  const hang = (_, { signal }) => (reached.resolve(signal), new Promise(() => {}));
  const second = await sandbox.startFrom((await first.pause()).journal, { approve: [1], tools: { hang } });
  const signal = await reached.promise;
  assert.equal((await second.cancel()).error.code, 'CANCELLED');
  if (!signal.aborted) await new Promise(resolve => signal.addEventListener('abort', resolve));
  assert.deepEqual(made, ['read', 'mail:send']);
});
