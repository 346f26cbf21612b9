// The differences from Node that docs/scripts.md states.

/** Their rules changed between Node's tzdb and the guest's. */
const CHANGED_ZONES = /Vancouver|Edmonton|Winnipeg|Inuvik|Casablanca|El_Aaiun/;
/** In these, ICU's own astronomy starts a month a day away from the published Chinese calendar. */
const DISPUTED_YEARS = [1954, 1955, 1987, 1999, 2012, 2018, 2027, 2030];

const without = (keys, value) => JSON.stringify(value, (key, part) => (keys.includes(key) ? undefined : part));
const text = answer => (Array.isArray(answer) ? answer.map(part => part.value).join('') : String(answer));
const letters = answer => text(answer).split('').toSorted().join('');

function inNumbers({ options, method }, ours, nodes) {
  // Node's spans slip by the space after a currency's code.
  if (method === 'formatRangeToParts' && nodes.some?.(({ type, source }) => type === 'currency' && source === 'shared')) {
    if (text(ours) === text(nodes)) return true;
  }
  // Node puts a name in the wrong place, or cuts an exponent's digits in half.
  const isNamed = options.currencyDisplay === 'name' || (options.unit && method.includes('Range'));
  return (isNamed || !text(nodes).isWellFormed()) && letters(ours) === letters(nodes);
}

function inDates({ locale, options, method, time }, ours, nodes) {
  if (/\b(tok|uz-AF|az\b.*-nu-arab)\b/i.test(locale) || (options.numberingSystem === 'arab' && /\baz\b/.test(locale))) return true;
  // Node takes a quoted letter of a pattern for a field, and drops a keyword that no field uses.
  if (method === 'resolvedOptions') {
    const fields = 'locale weekday era year month day dayPeriod hour minute second fractionalSecondDigits timeZoneName'.split(' ');
    return without(fields, ours) === without(fields, nodes);
  }
  // Node leaves out the names of months and eras.
  if (options.calendar === 'iso8601') return Boolean(options.era || options.dateStyle || /long|short|narrow/.test(options.month));
  if (/chinese|dangi/.test(options.calendar)) return DISPUTED_YEARS.includes(new Date(time).getUTCFullYear());
  return CHANGED_ZONES.test(options.timeZone);
}

export function isDocumented([name, locale, options, method, time], ours, nodes) {
  const use = { locale, options, method, time };
  if (name === 'NumberFormat') return inNumbers(use, ours, nodes);
  if (name.startsWith('Date')) return inDates(use, ours, nodes);
  if (name === 'Collator' && method === 'resolvedOptions') return without(['locale', 'collation'], ours) === without(['locale', 'collation'], nodes);
  if (name === 'Collator') return /fa-AF/i.test(locale);
  return method === 'getTimeZones' && locale.includes('-001');
}
