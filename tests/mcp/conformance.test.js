import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failedChecks, scenarios } from './conformance/suite.js';

/** The checks that fuelcell fails, by scenario. docs/mcp.md gives the reasons. */
const EXCEPTIONS = {};

for (const { name, version } of scenarios(name => !name.startsWith('auth/') && ['initialize', 'tools_call', 'sse-retry'].includes(name))) {
  test(`conformance: ${name} ${version ?? ''}`, t => {
    const { failed, output } = failedChecks(t, 'client.js', name, version);
    assert.deepEqual(failed, EXCEPTIONS[name] ?? [], output);
  });
}
