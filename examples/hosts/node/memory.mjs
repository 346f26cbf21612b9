// Node cannot cap one instance's memory, but it keeps a maximum that the module declares.

const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const HAS_MAXIMUM = 1;
const PAGE_BYTES = 64 << 10;

/**
 * Gives a core module's one memory a maximum. A module with no memory comes back as it is.
 *
 * @param {Buffer<ArrayBuffer>} wasm
 * @param {number} maxBytes
 */
export function withMemoryCap(wasm, maxBytes) {
  let at = HEADER_BYTES;
  const readNumber = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = wasm.readUint8(at++);
      number += (byte & 127) * scale;
      if (byte < 128) return number;
    }
  };
  while (at < wasm.length) {
    const [start, id, size] = [at, readNumber(), readNumber()];
    const end = at + size;
    if (id === MEMORY_SECTION) {
      const [count, , minimum] = [readNumber(), readNumber(), readNumber()];
      const maximum = Math.floor(maxBytes / PAGE_BYTES);
      const body = [count, HAS_MAXIMUM, ...leb128(minimum), ...leb128(maximum)];
      const section = Buffer.from([id, body.length, ...body]);
      return Buffer.concat([wasm.subarray(0, start), section, wasm.subarray(end)]);
    }
    at = end;
  }
  return wasm;
}

/**
 * @param {number} number
 * @returns {number[]}
 */
function leb128(number) {
  return number < 128 ? [number] : [(number & 127) | 128, ...leb128(number >>> 7)];
}
