// Compares how fuelcell and Node read dates, in several time zones.
//
//   node tests/dates/compare.mjs FUELCELL COUNT [SEED]

import { execFileSync } from 'node:child_process';
import { spellings } from './spellings.mjs';

// Besides UTC: summer time on both sides of it, a change of half an hour, and a day that was skipped.
const ZONES = ['UTC', 'America/New_York', 'Europe/London', 'Asia/Kolkata', 'Australia/Lord_Howe', 'Pacific/Apia'];
const TEXTS_PER_RUN = 1000;
const RUNS_PER_BATCH = 60;
const SHOWN = 20;

const [fuelcell, count, seed = 1] = process.argv.slice(2);
if (!(count > 0)) throw new Error('usage: node tests/dates/compare.mjs FUELCELL COUNT [SEED]');

const read = text => `${Date.parse(text)} ${new Date(text).getTime()}`;

function readInFuelcell(runs) {
  const requests = runs.map(({ timeZone, texts }, id) =>
    // The texts go as JSON inside a string, because some hold half a surrogate pair.
    JSON.stringify({ id, timeZone, globals: { texts: JSON.stringify(texts) }, code: `JSON.parse(texts).map(${read})` }));
  const output = execFileSync(fuelcell, ['batch'], { input: requests.join('\n'), encoding: 'utf8', maxBuffer: Infinity });
  return output.trim().split('\n').map(line => {
    const report = JSON.parse(line);
    if (!report.success) throw new Error(`a run failed: ${line}`);
    return report.value;
  });
}

const next = spellings(Number(seed));
let [compared, dates, differences] = [0, 0, 0];
while (compared < count) {
  const length = Math.min(RUNS_PER_BATCH, Math.ceil((count - compared) / TEXTS_PER_RUN));
  const runs = Array.from({ length }, (_, run) =>
    ({ timeZone: ZONES[run % ZONES.length], texts: Array.from({ length: TEXTS_PER_RUN }, next) }));
  const answers = readInFuelcell(runs);
  for (const [run, { timeZone, texts }] of runs.entries()) {
    process.env.TZ = timeZone;
    for (const [index, text] of texts.entries()) {
      const [ours, nodes] = [answers[run][index], read(text)];
      compared++;
      if (!nodes.startsWith('NaN')) dates++;
      if (ours !== nodes && ++differences <= SHOWN) {
        console.log(`${JSON.stringify(text)} in ${timeZone} gives ${ours}, and in Node ${nodes}`);
      }
    }
  }
}
console.log(`${compared} spellings from seed ${seed}, of which ${dates} are dates: ${differences} differ from Node`);
process.exitCode = Number(differences > 0);
