// Gives the bits of many results. Processors differ in the sign and the payload of a NaN, and wasm lets them.
const bytes = array => Buffer.from(array.buffer).toString('hex');
const oddNaNs = new BigUint64Array([0xfff8000000000000n, 0x7ff0000000000001n, 0xfffc0000deadbeefn]);
const values = [0, -0, 1, -1.5, 0.1, 5e-324, 2 ** 31, -(2 ** 63), 1e308, Infinity, -Infinity, ...new Float64Array(oddNaNs.buffer)];
const operations = [
  (a, b) => a + b, (a, b) => a - b, (a, b) => a * b, (a, b) => a / b, (a, b) => a % b, (a, b) => a ** b,
  (a, b) => -(a / b), (a, b) => (a / b) | 0, (a, b) => (a * b) >>> 0, (a, b) => a * b + 0.1, (a, b) => a / b < b,
  (a, b) => Math.sumPrecise([a, b]), (a, b) => Date.UTC(a, b), (a, b) => new Set([a / b, NaN]).size,
  ...Object.getOwnPropertyNames(Math).filter(name => name !== 'sumPrecise').map(name => Math[name]).filter(it => it.call),
];

const results = [];
for (const Floats of [Float64Array, Float32Array, Float16Array]) {
  for (const operation of operations) {
    const out = new Floats(values.length ** 2);
    // The later rounds are there for the register code.
    for (let round = 0; round < 5; round++) {
      let at = 0;
      for (const a of values) for (const b of values) out[at++] = operation(a, b);
      if (round % 4 === 0) results.push(bytes(out));
    }
    results.push(bytes(out.toSorted()), out.join());
  }
  results.push(bytes(new Floats(new Float64Array(oddNaNs.buffer))), bytes(new Floats(new Float32Array(oddNaNs.buffer))));
}
return results;
