// Checks that generated programs log the same in fuelcell as in Node 24.
//
//     node run.mjs FUELCELL [--programs 5000] [--rounds 1] [--seed 0] [--failures 5]
//
// The programs are those of consecutive seeds. Each that differs is shrunk and printed, and the run
// stops after `--failures` of them.

import { parseArgs } from "node:util";
import { inBatch, inNode, scriptOf } from "./engines.mjs";
import { grow, simplerThan, sourceOf } from "./grammar.mjs";

const PROGRAMS_PER_SCRIPT = 100;
const PROGRAMS_PER_BATCH = 5000;

const number = (value) => ({ type: "string", default: String(value) });
const { values, positionals: [binary] } = parseArgs({
  allowPositionals: true,
  options: { programs: number(5000), rounds: number(1), seed: number(0), failures: number(5) },
});
const [count, rounds, first, mostFailures] = [values.programs, values.rounds, values.seed, values.failures].map(Number);
if (!binary || !(count > 0 && rounds > 0 && first >= 0 && mostFailures > 0) || parseInt(process.versions.node) < 24) {
  console.error("usage, with Node 24: node run.mjs FUELCELL [--programs N] [--rounds N] [--seed N] [--failures N]");
  process.exit(2);
}

function chunks(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Runs each group as one script, and gives the programs whose logs differ. */
async function* differences(groups) {
  const scripts = groups.map((group) => scriptOf(group.map(sourceOf), rounds));
  for (const [at, actual] of inBatch(binary, scripts).entries()) {
    const group = groups[at];
    if (actual instanceof Error && group.length > 1) {
      let isExplained = false;
      for await (const difference of differences(chunks(group, Math.ceil(group.length / 4)))) {
        isExplained = true;
        yield difference;
      }
      if (!isExplained) yield { program: group[0], expected: "", actual: `only with the next ${group.length - 1}: ${actual.message}` };
      continue;
    }
    for (const [index, expected] of (await inNode(scripts[at])).entries()) {
      const logged = actual instanceof Error ? actual.message : actual[index];
      if (logged !== expected) yield { program: group[index], expected, actual: logged };
    }
  }
}

/** Takes the shortest simpler program that still differs, until there is none. */
async function shrink(difference) {
  const { length } = sourceOf(difference.program);
  const bySource = new Map([...simplerThan(difference.program)].map((program) => [sourceOf(program), program]));
  const shorter = [...bySource.keys()].filter((source) => source.length < length).sort((a, b) => a.length - b.length);
  for (const sources of chunks(shorter, 25)) {
    for await (const found of differences([sources.map((source) => bySource.get(source))])) return shrink(found);
  }
  return difference;
}

/** Prints the program, and both logs from just before they part. */
function print({ program, expected, actual }) {
  let at = 0;
  while (actual[at] === expected[at]) at++;
  const from = Math.max(at - 60, expected.slice(0, at).lastIndexOf("\n") + 1);
  const excerpt = (log) => log.slice(from, at + 3000).replaceAll("\n", "\n            ");
  console.log(`seed ${program.seed} differs:\n${sourceOf(program).replace(/^/gm, "    ")}`);
  console.log(`  Node:     ${excerpt(expected)}\n  fuelcell: ${excerpt(actual)}\n`);
}

let failures = 0;
for (let done = 0; done < count; done += PROGRAMS_PER_BATCH) {
  const programs = Array.from({ length: Math.min(PROGRAMS_PER_BATCH, count - done) }, (_, at) => grow(first + done + at));
  for await (const difference of differences(chunks(programs, PROGRAMS_PER_SCRIPT))) {
    print(await shrink(difference));
    if (++failures === mostFailures) process.exit(1);
  }
}
console.log(`${failures} of ${count} programs differ from Node ${process.versions.node}`);
process.exitCode = Number(failures > 0);
