// Checks that two builds of the command give the same reports and journals, fuel included.
//
//     node compare.mjs FUELCELL OTHER_COMMAND...
import { deepStrictEqual, strictEqual } from 'node:assert';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A script that uses more would take too long under an emulator. */
const MAX_FUEL = 2e9;
const FLAGS = ['--seed', '1', '--timeout-ms', '3600000'];
/** The start time is read from the wall clock, so that clock stands still. */
const FAKETIME = ['--exclude-monotonic', '-f', '2026-03-01 12:00:00'];
const PAUSED = 3;

const [native, other] = [process.argv.slice(2, 3), process.argv.slice(3)];
const tests = join(import.meta.dirname, '..');
const linesOf = text => text.split('\n').filter(Boolean);
/** Leaves out what differs between any two runs: the id, the sums that it seeds, and elapsed time. */
const comparable = line => line.replaceAll(/"(runId|sum)":"[0-9a-f]+"|"(duration|at|spentMs)":[\d.e-]+/g, '');

function fuelcell(command, args, { input, status = 0 } = {}) {
  const done = spawnSync('faketime', [...FAKETIME, ...command, ...args], { input, encoding: 'utf8', maxBuffer: 1 << 30 });
  strictEqual(done.status, status, `${[...command, ...args].join(' ')}: ${done.error ?? done.stderr}`);
  return done.stdout;
}

function compareReports() {
  const batch = (command, requests) => linesOf(fuelcell(command, ['batch', ...FLAGS], { input: requests.join('\n') }));
  const pages = [join(tests, 'corpus'), join(tests, 'corpus/unseen')];
  const all = linesOf(execFileSync(join(tests, 'corpus/cases.py'), pages, { encoding: 'utf8', maxBuffer: 1 << 30 }));
  // A case with a timeout or a slow tool depends on the machine's speed.
  const untimed = all.filter(request => !/"(timeoutMs|callTimeoutMs|delayMs)":/.test(request));
  const cases = batch(native, untimed)
    .map((report, at) => ({ request: untimed[at], report }))
    .filter(({ report }) => JSON.parse(report).stats.fuelUsed <= MAX_FUEL);
  const reports = batch(other, cases.map(it => it.request));
  let same = 0;
  for (const [at, { report }] of cases.entries()) {
    if (comparable(report) === comparable(reports[at])) same++;
    else console.log(`these differ:\n  ${report.slice(0, 2000)}\n  ${reports[at].slice(0, 2000)}`);
  }
  console.log(`${same} of ${cases.length} reports are the same; ${all.length - cases.length} cases were left out`);
  if (same === 0 || same < cases.length) process.exitCode = 1;
}

/** Pauses a workload just before its end on one build, and resumes it on another. */
function journalOf(code, results, pauser, resumer) {
  const folder = mkdtempSync(join(tmpdir(), 'aarch64-'));
  const [tools, journal] = [join(folder, 'tools.json'), join(folder, 'journal')];
  try {
    const used = Object.entries(results).filter(([name]) => code.includes(name));
    const replies = [...used, ['review', true]].map(([name, result]) => [name, [{ result }]]);
    writeFileSync(tools, JSON.stringify(Object.fromEntries(replies)));
    const input = `const value = await (async () => {\n${code}\n})();
      await callTool('review', { value, random: Math.random() });
      return [value, Math.random()];`;
    const run = ['run', '-', '--level', 'permissive', '--tools', tools, '--ask', 'review', '--journal', journal];
    fuelcell(pauser, [...run, ...FLAGS], { input, status: PAUSED });
    fuelcell(resumer, ['resume', journal, '--tools', tools, '--approve-all']);
    return linesOf(readFileSync(journal, 'utf8')).map(comparable);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function compareJournals(folder, results) {
  for (const file of readdirSync(folder).filter(file => file.endsWith('.js'))) {
    const code = readFileSync(join(folder, file), 'utf8');
    const expected = journalOf(code, results, native, native);
    deepStrictEqual(journalOf(code, results, native, other), expected, `${file} differs when resumed on the other`);
    deepStrictEqual(journalOf(code, results, other, native), expected, `${file} differs when paused on the other`);
    console.log(`${file}: the same ${expected.length} records, paused on either and resumed on the other`);
  }
}

compareJournals(import.meta.dirname, {});
compareReports();
for (const folder of [join(tests, 'bench/workloads'), join(tests, 'bench/unseen')]) {
  compareJournals(folder, (await import(join(folder, 'tools.mjs'))).cannedResults());
}
