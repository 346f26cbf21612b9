import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { folder } from '../mcp/harness.js';
import { onEachDatabase, team } from './harness.js';

onEachDatabase(open => {
  test('the server does what its description says, by schemathesis', async t => {
    const { server, tokens, agent } = await team(t, open);
    const { runId } = await agent.run('await Promise.all([tools.mail.send(), tools.own()])', { tools: [{ name: 'own' }] });
    const ended = await agent.run('await tools.db.get(); throw new Error()');
    const cwd = folder(t);
    // Made-up ids would get nothing but 404. The events of a run that has not ended never end.
    writeFileSync(join(cwd, 'schemathesis.toml'), `
      [checks]
      positive_data_acceptance.expected-statuses = ["2xx", 404, 409, 422]
      [parameters]
      id = "${runId}"
      [[operations]]
      include-operation-id = ["getEvents", "cancelRun"]
      parameters = { id = "${ended.runId}" }
    `);
    const args = ['run', `${server.url}/openapi.json`, '-H', `Authorization: Bearer ${tokens.approver}`, '--checks', 'all', '--seed', '1', '-n', '25', '--no-color'];
    const { code = 0, stdout } = await promisify(execFile)('schemathesis', args, { cwd }).catch(error => error);
    assert.equal(code, 0, stdout);
    assert.match(stdout, /Tested: 7/);
    assert.doesNotMatch(server.log, /ERROR/);
  });
});
