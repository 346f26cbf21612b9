// Times one trivial script as a whole process: fuelcell, and Node with quickjs-emscripten.
//
//   tests/bench/run startup PATH_TO_FUELCELL
import { strictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';

const RUNS = 41;
const rival = "require('quickjs-emscripten').getQuickJS().then(js => console.log(js.evalCode('1+1')))";

/**
 * The median of the milliseconds from starting a process to its exit, after a first use.
 * @param {string} program
 * @param {string[]} args
 * @param {string} [cwd]
 */
function milliseconds(program, args, cwd) {
  const time = () => {
    const start = performance.now();
    strictEqual(execFileSync(program, args, { cwd, encoding: 'utf8' }), '2\n');
    return performance.now() - start;
  };
  time();
  return Array.from({ length: RUNS }, time).sort((a, b) => a - b)[RUNS >> 1];
}

const fuelcell = milliseconds(process.argv[2], ['run', '-e', '1+1']);
const node = milliseconds(process.execPath, ['-e', rival], import.meta.dirname);
// What starting any process costs from here is in both figures.
const floor = milliseconds('echo', ['2']);
const round = (/** @type {number} */ number) => Number(number.toFixed(2));
console.table([{ fuelcell: round(fuelcell), node: round(node), echo: round(floor), lead: round(node / fuelcell) }]);
