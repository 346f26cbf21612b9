// @ts-check
// Date patterns by skeleton, in the field letters of UTS #35, and the names that they use.

/** @typedef {Record<string, string | undefined>} Options */

const LETTERS = { weekday: 'E', year: 'y', month: 'M', day: 'd', hour: 'h', minute: 'm', second: 's' };
/** @type {Options} */
const ZONE_FIELDS = { short: 'z', long: 'zzzz', shortOffset: 'O', longOffset: 'OOOO' };
const NUMBERS = ['numeric', '2-digit'];
const NAMES = ['short', 'long', 'narrow'];
const WIDTHS = [...NUMBERS, ...NAMES];
const STYLES = ['full', 'long', 'medium', 'short'];
const CYCLES = ['h12', 'h23'];

// Every field has a single digit, so that padding shows.
const SAMPLE = Date.UTC(2025, 2, 4, 5, 6, 7);
const SAMPLES = {
  month: Array.from({ length: 12 }, (_, month) => Date.UTC(2025, month, 4)),
  weekday: Array.from({ length: 7 }, (_, day) => Date.UTC(2024, 0, 1 + day)),
  dayPeriod: [SAMPLE, SAMPLE + 12 * 3600e3],
};

/** @param {Record<string, (string | undefined)[]>} choices @returns {Options[]} */
function product(choices) {
  return Object.entries(choices).reduce(
    (all, [name, values]) => all.flatMap(options => values.map(value => ({ ...options, [name]: value }))),
    [{}],
  );
}

const optional = (/** @type {string[]} */ values) => [undefined, ...values];

// Left out are the sets with a gap, such as a year and a day, for which ICU gives "2025 (day: 4)".
const DATES = product({ weekday: optional(NAMES), year: optional(NUMBERS), month: optional(WIDTHS), day: optional(NUMBERS) })
  .filter(({ weekday, year, month, day }) => (month ? day || !weekday : year ? !day && !weekday : day || weekday));
const TIMES = product({ hourCycle: CYCLES, hour: optional(NUMBERS), minute: optional(NUMBERS), second: optional(NUMBERS), timeZoneName: optional(Object.keys(ZONE_FIELDS)) })
  .filter(({ hourCycle, hour, minute, second, timeZoneName }) =>
    hour ? minute || !second : hourCycle === 'h12' && (minute || second) && !timeZoneName);

/** @param {Options} options */
function skeleton(options) {
  const letters = { ...LETTERS, hour: options.hourCycle === 'h23' ? 'H' : 'h' };
  const fields = Object.entries(letters).map(([name, letter]) => letter.repeat(WIDTHS.indexOf(options[name] ?? '') + 1));
  return fields.join('') + (ZONE_FIELDS[options.timeZoneName ?? ''] ?? '');
}

/** @param {string} locale @returns {import('./main.mjs').Rows} */
export function* dateRows(locale) {
  /** @type {Map<string, string>} */
  const names = new Map();

  /** @param {Options} options */
  function pattern(options) {
    const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
    const resolved = /** @type {Options} */ (/** @type {unknown} */ (format.resolvedOptions()));

    /** The first of `fields` that is free for, or already has, the names of this part. @param {keyof SAMPLES} type @param {string[]} fields */
    function named(type, fields) {
      const list = SAMPLES[type].map(time => format.formatToParts(time).find(p => p.type === type)?.value).join('|');
      const field = fields.find(field => names.get(field) === list && !resolved[type]) ?? fields.find(field => (names.get(field) ?? list) === list);
      if (!field) throw new Error(`${locale} has too many sets of ${type} names`);
      names.set(field, list);
      return field;
    }

    /** @param {Intl.DateTimeFormatPart} part */
    function field({ type, value }) {
      if (type === 'timeZoneName') return ZONE_FIELDS[options.timeZoneName ?? ''] ?? (value === 'UTC' ? 'z' : 'zzzz');
      if (type === 'dayPeriod') return named(type, ['a', 'aa']);
      if (type === 'year') return value.length === 2 ? 'yy' : 'y';
      if (type === 'hour') return (resolved.hour12 ? 'h' : 'H').repeat(value.length);
      if (/^\d+$/.test(value)) return LETTERS[/** @type {keyof LETTERS} */ (type)].repeat(value.length);
      // A name has a form for use in a date, and may have another that stands alone.
      const widths = resolved[type] ? [WIDTHS.indexOf(resolved[type]) + 1] : [3, 4];
      const letters = type === 'month' ? ['M', 'L'] : ['E', 'c'];
      return named(type === 'month' ? type : 'weekday', letters.flatMap(letter => widths.map(width => letter.repeat(width))));
    }

    return format.formatToParts(SAMPLE).map(part => (part.type === 'literal' ? part.value : `{${field(part)}}`)).join('');
  }

  /** @param {Options} date @param {Options} time */
  const glue = (date, time) => pattern({ ...date, ...time }).replace(pattern(date), '{date}').replace(pattern(time), '{time}');

  yield ['hour-cycle', new Intl.DateTimeFormat(locale, { hour: 'numeric' }).resolvedOptions().hourCycle ?? ''];
  for (const options of [...DATES, ...TIMES]) yield [`date/${skeleton(options)}`, pattern(options)];

  // Asked for a zone alone, Node would add a date.
  for (const field of Object.values(ZONE_FIELDS)) yield [`date/${field}`, `{${field}}`];

  const clock = { hour: '2-digit', minute: '2-digit' };
  const glues = [{ month: 'long', weekday: 'long' }, { month: 'long' }, { month: 'short' }, { month: 'numeric' }]
    .map(date => glue({ ...date, year: 'numeric', day: 'numeric' }, clock));
  yield ['date-time', glues.join('|')];

  // A lone weekday with a time has patterns of its own. Other pairs are glued.
  for (const weekday of NAMES) {
    for (const time of TIMES) {
      const glued = glues[3].replace('{date}', pattern({ weekday })).replace('{time}', pattern(time));
      const whole = pattern({ weekday, ...time });
      yield [`date/${skeleton({ weekday, ...time })}`, whole === glued ? '' : whole];
    }
  }

  for (const options of product({ dateStyle: optional(STYLES), timeStyle: optional(STYLES), hourCycle: CYCLES })) {
    const { dateStyle = '', timeStyle = '', hourCycle } = options;
    const hour = timeStyle && (hourCycle === 'h12' ? 'h' : 'H');
    if (timeStyle || (dateStyle && hourCycle === 'h12')) yield [`date-style/${dateStyle}/${timeStyle}/${hour}`, pattern(options)];
  }

  for (const [field, list] of names) yield [`names/${field}`, list];
}
