// Compares fuelcell's `Intl` with Node's, on COUNT generated cases of each kind. It fails on any
// difference, and any refusal, that the docs do not state.
//
//   node tests/locales/compare.mjs FUELCELL COUNT [SEED [KIND...]]

import { execFileSync } from 'node:child_process';
import { answer, cases } from './cases.mjs';
import { isStatedDifference, isStatedRefusal } from './documented.mjs';

const CASES_PER_RUN = 100;
const SHOWN = Number(process.env.SHOWN ?? 5);

const [fuelcell, count, seed = 1, ...chosen] = process.argv.slice(2);
if (!(count > 0)) throw new Error('usage: node tests/locales/compare.mjs FUELCELL COUNT [SEED [KIND...]]');
if (parseInt(process.versions.cldr) !== 48) throw new Error(`this Node has CLDR ${process.versions.cldr}, and the guest has 48`);

function answersOfFuelcell(all) {
  const requests = Array.from({ length: Math.ceil(all.length / CASES_PER_RUN) }, (_, id) =>
    JSON.stringify({ id, globals: { cases: all.slice(id * CASES_PER_RUN, (id + 1) * CASES_PER_RUN) }, code: `cases.map(${answer})` }));
  const output = execFileSync(fuelcell, ['batch'], { input: requests.join('\n'), encoding: 'utf8', maxBuffer: Infinity });
  return output.trim().split('\n').flatMap(line => {
    const report = JSON.parse(line);
    if (!report.success) throw new Error(`a run failed: ${line}`);
    return report.value;
  });
}

/** Parts are shown briefly, and characters that cannot be seen by their number. */
const shown = value =>
  JSON.stringify(value, (_, part) => (part?.type && 'value' in part ? Object.values(part).join(':') : part))
    .replace(/(?! )[\p{Z}\p{Cf}]/gu, unseen => `\\u{${unseen.codePointAt(0).toString(16)}}`);

function show(use, ...answers) {
  const [ours, nodes] = answers.map(shown);
  const start = Math.max(0, ours.split('').findIndex((unit, at) => unit !== nodes[at]) - 50);
  console.log(`${shown(use)}\n   ours ${ours.slice(start, start + 150)}\n   Node ${nodes.slice(start, start + 150)}`);
}

function judge(use, ours, nodes) {
  // Errors are worded in our own way.
  if (ours?.error ? ours.error === nodes?.error : JSON.stringify(ours) === JSON.stringify(nodes)) return 'same';
  if (ours?.error) return isStatedRefusal(use, ours.message) ? 'refused' : 'different';
  return isStatedDifference(use, ours, nodes) ? 'documented' : 'different';
}

process.env.TZ = 'UTC';
for (const [kind, make] of Object.entries(cases(Number(seed)))) {
  if (chosen.length > 0 && !chosen.includes(kind)) continue;
  const all = Array.from({ length: Number(count) }, () => make());
  const tally = { same: 0, refused: 0, documented: 0, different: 0 };
  for (const [index, ours] of answersOfFuelcell(all).entries()) {
    const [use, nodes] = [all[index], answer(all[index])];
    const verdict = judge(use, ours, nodes);
    if (++tally[verdict] <= SHOWN && verdict === 'different') show(use, ours, nodes);
  }
  console.log(`${kind}: ${Object.entries(tally).map(([verdict, total]) => `${total} ${verdict}`).join(', ')}`);
  if (tally.different > 0) process.exitCode = 1;
}
