// @ts-check
// Rows that depend on plural rules or grammar, which the guest has for English alone.
import { currencies } from './numbers.mjs';

const WIDTHS = /** @type {const} */ (['long', 'short', 'narrow']);
const TIME_UNITS = /** @type {const} */ (['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year']);

/** @param {string} locale @returns {import('./main.mjs').Rows} */
export function* wordRows(locale) {
  /** What follows the numbers 1 and 2. @param {Intl.NumberFormatOptions} options */
  const suffixes = options => {
    const { format } = new Intl.NumberFormat(locale, { ...options, maximumFractionDigits: 0 });
    return [1, 2].map(count => format(count).slice(1));
  };

  for (const currency of currencies()) {
    yield [`currency-name/${currency}`, suffixes({ style: 'currency', currency, currencyDisplay: 'name' }).join('|')];
  }

  const units = Intl.supportedValuesOf('unit');
  for (const width of WIDTHS) {
    const forms = (/** @type {string} */ unit) => suffixes({ style: 'unit', unit, unitDisplay: width });
    const simple = new Map(units.filter(unit => unit !== 'percent').map(unit => [unit, forms(unit)]));
    for (const divisor of units) {
      const per = forms(`bit-per-${divisor}`)[1].slice(forms('bit')[1].length);
      yield [`unit/${divisor}/${width}`, [...forms(divisor), per].join('|')];
      // A ratio needs a row only where it has a name of its own, such as "mph".
      for (const [unit, plain] of simple) {
        const ratio = forms(`${unit}-per-${divisor}`).join('|');
        yield [`unit/${unit}-per-${divisor}/${width}`, ratio === plain.map(form => form + per).join('|') ? '' : ratio];
      }
    }

    const always = new Intl.RelativeTimeFormat(locale, { style: width });
    const auto = new Intl.RelativeTimeFormat(locale, { style: width, numeric: 'auto' });
    for (const unit of TIME_UNITS) {
      const counted = [1, 2, -1, -2].map(count => always.format(count, unit).replace(/\d/, '{number}'));
      const named = [-1, 0, 1].map(count => auto.format(count, unit)).map(text => (/\d/.test(text) ? '' : text));
      yield [`relative/${unit}/${width}`, [...counted, ...named].join('|')];
    }

    for (const type of /** @type {const} */ (['conjunction', 'disjunction', 'unit'])) {
      const list = new Intl.ListFormat(locale, { type, style: width });
      const separators = ['12', '123'].flatMap(items => list.format(items).split(/\d/).slice(1, -1));
      yield [`list/${type}/${width}`, separators.join('|')];
    }
  }
}
