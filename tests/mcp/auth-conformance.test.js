import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failedChecks, scenarios } from './conformance/suite.js';

/** The extensions that fuelcell lacks. docs/servers.md gives the reasons. */
const LACKED = ['client-credentials-jwt', 'dpop', 'dpop-nonce', 'enterprise-managed-authorization', 'wif-jwt-bearer'];
/** Here the right thing is to give up, so the client must fail and no check may. */
const REFUSALS = ['iss-normalized', 'iss-supported-missing', 'iss-unexpected', 'iss-wrong-issuer', 'metadata-issuer-mismatch', 'resource-mismatch', 'scope-retry-limit'];
const isIn = (list, name) => list.includes(name.slice('auth/'.length));

for (const { name, version } of scenarios(name => name.startsWith('auth/') && !isIn(LACKED, name))) {
  test(`conformance: ${name} ${version ?? ''}`, t => {
    const { failed, output } = failedChecks(t, 'auth-client.js', name, version);
    assert.deepEqual(failed, isIn(REFUSALS, name) ? ['exit'] : [], output);
  });
}
