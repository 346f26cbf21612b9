import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failedChecks, scenarios } from './conformance/suite.js';

/** The checks that fuelcell fails, by scenario. docs/mcp-reference.md gives the reasons. */
const EXCEPTIONS = {
  'elicitation-sep1034-client-defaults': ['boolean-default', 'enum-default', 'general', 'integer-default', 'number-default', 'string-default']
    .map(check => `client-elicitation-sep1034-${check}`),
  'sep-2322-client-request-state': ['jsonrpc-id-different', 'no-state-omitted', 'request-state-echoed'].map(check => `sep-2322-client-${check}`),
  'json-schema-2020-12-preservation': ['json-schema-2020-12-client-echo-completed'],
};
/** Signing in has a test of its own. The skills extension skips every check of a client that does not use it. */
const ELSEWHERE = /^(auth\/|sep-2640-)/;

for (const { name, version } of scenarios(name => !ELSEWHERE.test(name))) {
  test(`conformance: ${name} ${version ?? ''}`, t => {
    const { failed, output } = failedChecks(t, 'client.js', name, version);
    assert.deepEqual(failed, EXCEPTIONS[name] ?? [], output);
  });
}
