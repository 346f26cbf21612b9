// Draws each workload's lead as an SVG, from the tables that `run --json` prints, one to a line.
//
//   tests/bench/run --fuelcell PATH --json | node tests/bench/chart.mjs > docs/lead.svg
import { readFileSync } from 'node:fs';

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [720, 220, 60, 44, 22];

const tables = readFileSync(0, 'utf8').trim().split('\n').map(line => JSON.parse(line));
const rows = tables.flatMap(Object.entries).sort(([, a], [, b]) => b.lead - a.lead);
const most = Math.ceil(rows[0][1].lead);
const x = lead => Math.round(LEFT + (lead / most) * (WIDTH - LEFT - RIGHT));
const bottom = TOP + ROW * rows.length;
const asText = name => name.replace(/[&<]/g, char => `&#${char.charCodeAt(0)};`);

const ticks = Array.from({ length: most }, (_, i) => i + 1).map(
  lead => `<path d="M${x(lead)} ${TOP - 4}V${bottom}" stroke="${lead === 1 ? '#57606a' : '#d8dee4'}"/>
<text x="${x(lead)}" y="${bottom + 16}" text-anchor="middle">${lead === 1 ? 'level' : `${lead}×`}</text>`,
);
const bars = rows.map(([name, { lead }], i) => {
  const y = TOP + ROW * i;
  return `<text x="${LEFT - 8}" y="${y + 13}" text-anchor="end">${asText(name)}</text>
<rect x="${LEFT}" y="${y + 1}" width="${x(lead) - LEFT}" height="${ROW - 6}" fill="${lead >= 1 ? '#1a7f64' : '#bc4c00'}"/>
<text x="${x(lead) + 5}" y="${y + 13}" stroke="#fff" stroke-width="4" paint-order="stroke">${lead.toFixed(1)}×</text>`;
});

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 28}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">The fastest rival's time over fuelcell's, with a fresh sandbox for each script</text>
${[...ticks, ...bars].join('\n')}
</svg>`);
