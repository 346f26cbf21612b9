// A seeded generator and the vocabulary shared by the canned results.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const NOW = Date.UTC(2025, 5, 30, 12);

const WORDS = `the the the a to to and of in for on with we it is that this after before when not still again
  customer account report export invoice order team release change page request error update review plan data
  should could needs looks fails works shows takes moved checked slow new last next weekly missing correct
  dashboard settings billing search upload schedule contract budget delivery migration access`.split(/\s+/);
const ODD = [
  'café', 'naïve', 'Zürich', '請求書', '—', '€40', '"urgent"', 'C:\\temp', '🎉', 'it’s', 'R&D', '<draft>',
];

/** @type {(ms: number) => string} */
export const iso = (ms) => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
/** @type {(ms: number) => string} */
export const day = (ms) => iso(ms).slice(0, 10);
/** @type {<T>(n: number, make: (i: number) => T) => T[]} */
export const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));

/** @param {number} seed */
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  /** @type {(low: number, high: number) => number} */
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  /** @type {(p: number) => boolean} */
  const chance = (p) => next() < p;
  /** @type {<T>(items: readonly T[]) => T} */
  const pick = (items) => items[int(0, items.length - 1)];
  /** @type {(n: number) => string} */
  const hex = (n) => times(n, () => int(0, 15).toString(16)).join('');
  /** @type {(n: number) => string} */
  const words = (n) => times(n, () => pick(chance(0.02) ? ODD : WORDS)).join(' ');
  const sentence = () => `${words(int(6, 14)).replace(/^[a-z]/, (c) => c.toUpperCase())}.`;
  /** @type {(n: number) => string} */
  const prose = (n) => times(n, () => sentence() + (chance(0.2) ? '\n' : ' ')).join('').trim();
  /** @type {(days: number) => number} */
  const ago = (days) => NOW - int(60, days * 86_400) * 1000;
  const user = (n = int(1, 18)) => ({
    id: 5000 + n, login: `user${n}`, email: `user${n}@example.com`, url: `https://id.example.com/users/user${n}`,
  });
  return { int, chance, pick, hex, words, sentence, prose, ago, user };
}
