// Opens each script, in every engine. It runs the script's programs side by side, and prints what
// each has logged.

/** Spells out what JSON would lose: holes, -0, NaN, undefined, and the kind of a collection. */
function show(value, depth) {
  if (typeof value === "number") return value === 0 && 1 / value < 0 ? "-0" : `${value}`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return String(value);
  if (depth > 5) return "...";
  let text = "";
  if (Array.isArray(value)) text = `Array(${value.length})`;
  else if (value instanceof Date) text = `Date(${value.getTime()})`;
  else if (value instanceof Map) text = `Map ${show([...value.entries()], depth)}`;
  else if (value instanceof Set) text = `Set ${show([...value], depth)}`;
  else if (value instanceof RegExp) text = `${value} at ${value.lastIndex}`;
  // Engines word their own errors differently. A program starts its messages with "!".
  else if (value instanceof Error) text = value.name + (value.message[0] === "!" ? show([value.message, value.cause], depth) : "");
  text += "{";
  for (const key of Object.keys(value)) text += `${key}:${show(value[key], depth + 1)},`;
  return `${text}}`;
}

const waiting = [];

/** Resolves once every program waits, and the collector has run. */
function pause() {
  return new Promise((resolve) => waiting.push(resolve));
}

/** Leaves 8 MiB of cyclic garbage, which makes the guest collect under a cap of 16 MiB. */
function litter() {
  for (let count = 0; count < 16; count++) {
    const cycle = { bytes: new ArrayBuffer(1 << 19) };
    cycle.self = cycle;
  }
}

// oxlint-disable-next-line no-unused-vars -- The rest of the script calls it.
async function runAll(programs, rounds) {
  for (let round = 1; round < rounds; round++) await runOnce(programs);
  console.log(JSON.stringify(await runOnce(programs)));
}

async function runOnce(programs) {
  const logs = programs.map((program) => {
    const lines = [];
    const log = (...values) => void lines.push(values.map((value) => show(value, 0)).join(" "));
    program(log, pause).then(() => log("end"), (error) => log("threw", error));
    return lines;
  });
  for (let round = 0; ; round++) {
    await new Promise((resolve) => setImmediate(resolve));
    if (waiting.length === 0) break;
    if (round === 0) litter();
    for (const resolve of waiting.splice(0)) resolve();
  }
  return logs.map((lines) => lines.join("\n"));
}
