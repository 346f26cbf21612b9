// The refusals, and the differences from Node, that docs/scripts.md states.

/** Their rules changed between Node's tzdb and the guest's. */
const CHANGED_ZONES = /Vancouver|Edmonton|Winnipeg|Inuvik|Havana|Casablanca|El_Aaiun/;
/** In these, ICU's own astronomy starts a month a day away from the published Chinese calendar. */
const DISPUTED_YEARS = [1954, 1955, 1987, 1999, 2012, 2018, 2027, 2030];
/** A sample of the languages that CLDR covers at its modern level. */
const MODERN = /^(en|es|fr|de|pt|ar|zh|ja|ko|ru|it|nl|pl|tr|sv|da|nb|fi|cs|hu|ro|uk|el|he|hi|bn|th|vi|id|fa|sr)\b/;

const has = (options, names) => names.split(' ').some(name => options[name] !== undefined);
const isAstral = (tag, { numberingSystem }) => (0).toLocaleString(tag, { numberingSystem }).length > 1;

function hasGap(options) {
  const [any, none] = [names => has(options, names), names => !has(options, names)];
  const below = 'second fractionalSecondDigits';
  return (any('era') && none('year')) || (any('dayPeriod') && none('hour')) || (any('hour') && none('minute') && any(below));
}

/** The start of each refusal's message, and the uses that it is stated for. `tag` is Node's resolved locale. */
const REFUSALS = {
  'the variant POSIX': ({ locale }) => /posix/i.test(locale),
  'the unit "percent-per-': ({ options }) => options.unit.startsWith('percent-per-'),
  'roundingIncrement in': ({ options }) => options.roundingIncrement > 1 && options.notation !== undefined,
  'an exponent in': ({ tag, options }) => isAstral(tag, options) && /scientific|engineering/.test(options.notation),
  'the name of a month or an era': ({ options }) => options.calendar === 'iso8601',
  'the name of the language': ({ tag, values }) => !/^en\b/.test(tag) && /^[a-z]{3}\b/.test(values[0]),
  'the name of a ': ({ name, tag, options }) => name === 'DisplayNames' && !MODERN.test(tag) && !/currency|dateTimeField/.test(options.type),
  'the name of ': ({ tag, options }) => options.currencyDisplay === 'name' && /^(en-|tr\b)/.test(tag),
  'this combination of date and time fields': ({ options }) => hasGap(options),
  'the generic name of': ({ tag, options }) => !/^en\b/.test(tag) && /Generic/.test(options.timeZoneName),
  'the year of this date': ({ options }) => options.calendar !== undefined && options.calendar !== 'gregory',
  'a date in': ({ tag, options }) => /^(tok\b|uz-AF|az\b.*-nu-arab)/.test(tag) || (/^cs\b/.test(tag) && options.calendar === 'dangi'),
  'sorting in the locale': ({ tag }) => /^(bo|chr|dz|haw|kl|lkt|ln|se|smn|st|wae|yi)\b/.test(tag),
  'usage "search" in': ({ tag, options }) => options.usage === 'search' && /^(bs|ca|sk)\b/.test(tag),
  'usage "search" for': ({ options, values }) => options.usage === 'search' && /[\u0590-\u06ff\u0e00-\u0eff\uac00-\ud7a3]/.test(values.join('')),
  'listing the zones of 001': ({ locale }) => locale.includes('-001'),
  'DurationFormat with': ({ options }) => Object.values(options).some(style => /numeric|2-digit|digital/.test(style)),
  'A digital DurationFormat with days': ({ options }) => options.hoursDisplay === 'auto',
  'A digital DurationFormat': ({ options }) => Object.keys(options).some(name => options[name] && /(milli|micro|nano)seconds(Display)?$/.test(name)),
};

function describe([name, locale, options, method, ...values]) {
  const Class = Intl[name]?.supportedLocalesOf ? Intl[name] : Intl.DateTimeFormat;
  const tag = new Class(locale, name === 'DisplayNames' ? options : {}).resolvedOptions().locale;
  return { name, locale, tag, options, method, values };
}

export function isStatedRefusal(use, message) {
  const start = Object.keys(REFUSALS).find(start => message.startsWith(start));
  return start !== undefined && message.includes(' is not supported') && REFUSALS[start](describe(use));
}

const letters = answer => [...(Array.isArray(answer) ? answer.map(part => part.value).join('') : answer)].toSorted().join('');

/** The places where Node departs from the standard. */
function isNodesFault({ name, locale, tag, options, method, values }, ours, nodes) {
  if (name === 'DurationFormat') {
    const whole = text => text.replace(/(?<=\p{N}{2})[.,٫]\p{N}+$/u, '');
    return (options.style === 'digital' || /numeric|2-digit/.test(options.hours)) && /(milli|micro|nano)seconds/.test(Object.keys(values[0])) && whole(ours) === whole(nodes);
  }
  if (name === 'Locale') return /^und\b/.test(locale) && /^(language|minimize|getHourCycles)$/.test(method);
  if (name === 'Collator') return method === 'resolvedOptions' && /-co-/.test(locale) && (tag.startsWith('zh') || options.usage === 'search');
  if (name !== 'NumberFormat') return false;
  if (method === 'resolvedOptions') return /week/.test(options.unit) && ours.trailingZeroDisplay !== nodes.trailingZeroDisplay;
  if (method === 'formatRange' && options.numberingSystem === 'latn') return new Intl.NumberFormat(tag).resolvedOptions().numberingSystem !== 'latn';
  const isMisplaced = method === 'formatRange' ? /unit|percent/.test(options.style) : method === 'formatToParts' && options.currencyDisplay === 'name';
  return isMisplaced && letters(ours) === letters(nodes);
}

export function isStatedDifference(use, ours, nodes) {
  const described = describe(use);
  const { name, tag, options, values } = described;
  if (name === 'Collator' && tag.startsWith('fa-AF')) return true;
  if (/chinese|dangi/.test(options.calendar)) return DISPUTED_YEARS.includes(new Date(values[0]).getUTCFullYear());
  return CHANGED_ZONES.test(options.timeZone) || isNodesFault(described, ours, nodes);
}
