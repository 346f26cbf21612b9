// @ts-check
// Times check plus transform in fuelcell-guard and in @enclave-vm/ast, on the same scripts.
//
//   tests/bench/run guard
//
// A figure is mean wall microseconds per script.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';

const enclave = createRequire(import.meta.url)('@enclave-vm/ast');
const validator = new enclave.JSAstValidator(enclave.createAgentScriptPreset());

/**
 * As Enclave does before a run: transform, then validate the output.
 * @param {string} code
 */
async function rival(code) {
  // Its pre-scanner refuses the largest input for its line count, and leaving it out only helps the rival.
  const { valid, issues } = await validator.validate(enclave.transformAgentScript(code), { preScan: { enabled: false } });
  if (!valid) throw new Error(`Enclave refuses the script: ${issues[0].message}`);
}

/**
 * @param {string} code
 * @param {number} budgetMs
 */
async function microseconds(code, budgetMs) {
  const start = performance.now();
  let runs = 0;
  for (; performance.now() - start < budgetMs; runs++) await rival(code);
  return (1000 * (performance.now() - start)) / runs;
}

const ours = execFileSync('cargo', ['bench', '-q', '--workspace', '--bench', 'guard', '--', '--json'], {
  encoding: 'utf8',
  stdio: ['ignore', 'pipe', 'inherit'],
});

/** @type {Record<string, Record<string, number>>} */
const table = {};
for (const line of ours.trim().split('\n')) {
  const { name, code, microseconds: fuelcell } = JSON.parse(line);
  await microseconds(code, 1000);
  const theirs = await microseconds(code, 1000);
  table[name] = {
    bytes: code.length,
    fuelcell: Number(fuelcell.toFixed(1)),
    enclave: Math.round(theirs),
    lead: Number((theirs / fuelcell).toFixed(1)),
  };
}
console.table(table);
