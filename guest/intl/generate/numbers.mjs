// @ts-check
// Separators, patterns, compact suffixes and currency symbols.

const NUMBER_PARTS = ['integer', 'group', 'decimal', 'fraction'];

/** @param {string} locale @returns {import('./main.mjs').Rows} */
export function* numberRows(locale) {
  /** @param {number} value @param {Intl.NumberFormatOptions} [options] */
  const parts = (value, options) => new Intl.NumberFormat(locale, options).formatToParts(value);
  /** @param {string} type @param {number} value @param {Intl.NumberFormatOptions} [options] */
  const part = (type, value, options) => parts(value, options).find(p => p.type === type)?.value ?? '';

  const secondGroup = parts(1e9).filter(p => p.type === 'integer').at(-2)?.value.length;
  const fewestGrouped = part('group', 1000) ? 4 : 5;
  const exponent = part('exponentSeparator', 1, { notation: 'scientific' });
  yield ['symbols', [part('decimal', 0.5), part('group', 1e6), part('minusSign', -1), exponent, secondGroup, fewestGrouped].join('|')];

  /** @type {Record<string, Intl.NumberFormatOptions>} */
  const styles = {
    decimal: {},
    percent: { style: 'percent' },
    currency: { style: 'currency', currency: 'EUR', currencyDisplay: 'narrowSymbol' },
    accounting: { style: 'currency', currency: 'EUR', currencyDisplay: 'narrowSymbol', currencySign: 'accounting' },
  };
  for (const [name, style] of Object.entries(styles)) {
    /** @param {number} value @param {Intl.NumberFormatOptions} options */
    const signed = (value, options) =>
      [parts(value, options), parts(-value, options), parts(value, { ...options, signDisplay: 'always' })].map(pattern).join('|');
    yield [`number/${name}`, signed(1, style)];
    yield [`number/${name}/compact`, signed(1, { ...style, notation: 'compact' })];
    yield [`number/${name}/suffixed`, signed(2e6, { ...style, notation: 'compact' })];
  }

  /** @type {Record<string, Intl.NumberFormatOptions>} */
  const compacts = { short: {}, currency: styles.currency, ...(locale.startsWith('en-') && { long: { compactDisplay: 'long' } }) };
  for (const [name, options] of Object.entries(compacts)) {
    // One `exponent:suffix` for each power of ten, up to the last that brings a new suffix.
    const steps = Array.from({ length: 20 }, (_, magnitude) => {
      const all = parts(2 * 10 ** magnitude, { ...options, notation: 'compact', useGrouping: false });
      const [digits, suffix] = [all.findIndex(p => p.type === 'integer'), all.findIndex(p => p.type === 'compact')];
      const text = all.slice(digits + 1, suffix + 1).map(p => p.value).join('');
      return `${magnitude + 1 - all[digits].value.length}:${text}`;
    });
    while (steps.at(-1) === steps.at(-2)) steps.pop();
    yield [`compact/${name}`, steps.join('|')];
  }

  for (const currency of currencies()) {
    /** @param {'symbol' | 'narrowSymbol'} currencyDisplay */
    const symbol = currencyDisplay => part('currency', 1, { style: 'currency', currency, currencyDisplay });
    const digits = new Intl.NumberFormat(locale, { style: 'currency', currency }).resolvedOptions().maximumFractionDigits;
    const row = [digits, symbol('symbol'), symbol('narrowSymbol')].join('|');
    yield [`currency/${currency}`, row === `2|${currency}|${currency}` ? '' : row];
  }
}

/** Every code that CLDR has a name for, which is more than `Intl.supportedValuesOf` lists. */
export function currencies() {
  const names = new Intl.DisplayNames('en', { type: 'currency', fallback: 'none' });
  return threeLetterCodes().filter(code => names.of(code));
}

export function threeLetterCodes() {
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  return letters.flatMap(a => letters.flatMap(b => letters.map(c => a + b + c)));
}

/** The digits and their compact suffix become one `{number}`. @param {Intl.NumberFormatPart[]} parts */
function pattern(parts) {
  const token = (/** @type {Intl.NumberFormatPart} */ { type, value }) =>
    type === 'literal' ? value : type === 'currency' ? '{currency}' : `{${type}=${value}}`;
  const first = parts.findIndex(p => p.type === 'integer');
  const last = parts.findLastIndex(p => p.type === 'compact' || NUMBER_PARTS.includes(p.type));
  return [...parts.slice(0, first).map(token), '{number}', ...parts.slice(last + 1).map(token)].join('');
}
