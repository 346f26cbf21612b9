// Times a small and a large case of each feature through each front, checks every answer, and prints one table.
//
//   node main.mjs RELEASE [--seconds S] [FRONT...]
//
// RELEASE is the folder that has `fuelcell` and `fuelcell-bench`. A figure is the median of wall microseconds.
import { equal, ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { makeCase } from './case.mjs';
import { http, mcp, node } from './fronts.mjs';

const SIZES = { small: { orderCount: 20, toolCount: 20 }, large: { orderCount: 5000, toolCount: 2000 } };
const FEATURES = { tools: 'Tools as functions', state: 'State', journal: 'A journal', ruling: 'A ruling', search: 'Search' };

const { values, positionals: [release, ...only] } = parseArgs({ allowPositionals: true, options: { seconds: { type: 'string', default: '1.5' } } });
const seconds = Number(values.seconds);

/** The median of microseconds, with the first third of the tries left out as a warm-up. */
async function median(work) {
  const [began, times] = [performance.now(), []];
  for (let start = began; start < began + 1000 * seconds; start = performance.now()) {
    await work(times.length);
    times.push(1000 * (performance.now() - start));
  }
  const kept = times.slice(times.length / 3).sort((a, b) => a - b);
  return kept[kept.length >> 1];
}

const inNode = open => async given => {
  const [front, times] = [await open(given), {}];
  try {
    await front.run('setup', given.scripts.setup);
    for (const feature of Object.keys(FEATURES)) {
      // Each script starts with a different statement, so that no cache keyed on the source can answer it.
      const run = async serial => equal(await front.run(feature, `${serial};\n${given.scripts[feature]}`), given.total);
      const search = async () => ok((await front.search(given.query)).includes(given.best));
      times[feature] = await median(feature === 'search' ? search : run);
    }
    return times;
  } finally {
    await front.close();
  }
};
const inChild = (program, ...args) => ({ file }) => JSON.parse(execFileSync(program, [...args, file], { encoding: 'utf8' }));

const fronts = Object.entries({
  Library: inChild(resolve(release, 'fuelcell-bench')),
  Python: inChild('python3', join(import.meta.dirname, 'python.py')),
  Node: inNode(node),
  MCP: inNode(mcp),
  HTTP: inNode(http),
}).filter(([name]) => only.length === 0 || only.includes(name));

const scratch = mkdtempSync(join(tmpdir(), 'fuelcell-bench-'));
const columns = { small: [], large: [] };
try {
  for (const [size, counts] of Object.entries(SIZES)) {
    const folder = mkdtempSync(join(scratch, size));
    const given = { ...makeCase(counts), seconds, folder, file: join(folder, 'case.json'), fuelcell: resolve(release, 'fuelcell') };
    writeFileSync(given.file, JSON.stringify(given));
    for (const [, time] of fronts) columns[size].push(await time(given));
  }
} finally {
  rmSync(scratch, { recursive: true });
}

const row = cells => console.log(`| ${cells.join(' | ')} |`);
row(['Feature', 'Input', ...fronts.map(([name]) => name)]);
console.log(`|---|---|${'--:|'.repeat(fronts.length)}`);
for (const [feature, title] of Object.entries(FEATURES)) {
  for (const size in SIZES) row([title, size, ...columns[size].map(times => Math.round(times[feature]).toLocaleString('en'))]);
}
