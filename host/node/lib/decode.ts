// JSON text to JavaScript values, with the digits of large integers kept.
import { randomUUID } from 'node:crypto';

/**
 * Finds sixteen digits in a row. With eight of them written out, V8 skips through the text ten
 * times as fast.
 */
const MAY_HAVE_LARGE_INTEGER = /\d\d\d\d\d\d\d\d\d{8}(?<![\d.]\d{16})/;
/**
 * Finds escapes, quotes and long integers. A run of escapes is one token, as a journal has
 * thousands, and its bound keeps the matcher's stack small.
 */
const TOKENS = /(?:\\.[^"\\]*){1,1000}|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** Reads a list or an object. An integer that a number cannot hold becomes a BigInt. */
export function decode(json: string): any {
  if (!MAY_HAVE_LARGE_INTEGER.test(json)) return JSON.parse(json);
  // A reviver cannot see the source in Node 20, so the digits pass as a string that no script can forge.
  const mark = randomUUID();
  let isInString = false;
  const marked = json.replace(TOKENS, token => {
    if (token === '"') isInString = !isInString;
    const isLarge = !isInString && token !== '"' && !Number.isSafeInteger(Number(token));
    return isLarge ? `"${mark}${token}"` : token;
  });
  if (marked.length === json.length) return JSON.parse(json);
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/**
 * Turns BigInts back into numbers, in place, for a reader that expects numbers. JSON writes a large
 * number as it does a BigInt, so each BigInt whose digits are those of a number becomes that
 * number. The rest go through `other`.
 */
export function preferNumbers(value: any, other: (it: bigint) => unknown = it => it): any {
  if (typeof value === 'bigint') return String(Number(value)) === String(value) ? Number(value) : other(value);
  if (typeof value === 'object' && value !== null) for (const key of Object.keys(value)) value[key] = preferNumbers(value[key], other);
  return value;
}
