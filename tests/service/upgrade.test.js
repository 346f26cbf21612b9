import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, until } from '../mcp/harness.js';
import { answer, canned, serve } from './harness.js';

/** Its hash is in the fixture, which is never made anew. */
const TOKEN = 'fuelcell_b473bacd18649f898c4bdefc08825da857eaa7f04a059d8ac00cd2dc56efcc51';

test('the token, session, runs and kept ruling in a database of schema 1 all still work', async t => {
  const file = join(folder(t), 'runs.db');
  copyFileSync(new URL('v1.db', import.meta.url), file);
  const agent = (await serve(t, `sqlite:${file}`, canned(t))).as(TOKEN);
  const [approved, deferred, ended] = (await agent.list()).runs.map(run => run.runId);
  assert.equal((await agent.get(ended)).value, 'sent');
  await until(async () => (await agent.get(approved)).value === 'sent');

  const request = ["store('n', await tools.own()); load('text').length", { session: 's', tools: [{ name: 'own' }] }, { 'idempotency-key': 'k' }];
  assert.equal((await agent.run(...request)).runId, deferred);
  assert.equal((await agent.rule(deferred, answer(0, 5))).value, 3000);
  assert.deepEqual((await agent.run("[load('n'), load('text').length]", { session: 's' })).value, [5, 3000]);
});
