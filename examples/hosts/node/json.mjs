// JSON in which an integer beyond 2^53 is a BigInt, as it is in the guest.

/**
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  return JSON.parse(text, (_key, value, /** @type {{source?: string}} */ { source = '' } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value,
  );
}

/** @param {unknown} value */
export function stringify(value) {
  return JSON.stringify(value ?? null, (_key, member) =>
    typeof member === 'bigint' ? JSON.rawJSON(String(member)) : member,
  );
}
