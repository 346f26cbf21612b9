// Makes seeded uses of `Intl` and the locale methods, in all the locales that Node has.
// A case is `[class, locale, options, method, ...arguments]`, which `answer` carries out.

export function answer([name, locale, options, method, ...values]) {
  try {
    if (name === 'Date') return new Date(values[0])[method](locale, options);
    if (name === 'String') return values[0][method](locale);
    const object = new Intl[name](locale, options);
    if (method === 'compare') return values.toSorted(object.compare).map((word, at, all) => (at && object.compare(all[at - 1], word) === 0 ? `=${word}` : word));
    if (method === 'segment') return Array.from(object.segment(values[0]), ({ segment, index, isWordLike }) => [segment, index, isWordLike]);
    const result = typeof object[method] === 'function' ? object[method](...values) : object[method];
    return (result instanceof Intl.Locale ? String(result) : result) ?? null;
  } catch (error) {
    return { error: error.name, message: error.message };
  }
}

const words = text => text.split(' ');
const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];
const PAIRS = LETTERS.flatMap(first => LETTERS.map(second => first + second));
const LANGUAGES = Intl.NumberFormat.supportedLocalesOf([...PAIRS, ...PAIRS.flatMap(pair => LETTERS.map(third => pair + third))])
  .filter(tag => !tag.includes('-'));
const COMMON = words('en en en en es es fr fr de de pt ar ar zh zh ja ko ru it nl pl tr sv da nb fi cs hu ro uk el he hi bn th vi id fa sr');
const regionNames = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
const REGIONS = [...PAIRS.map(pair => pair.toUpperCase()).filter(code => code !== 'ZZ' && regionNames.of(code)), '001', '150', '419'];
const ZONES = [...Intl.supportedValuesOf('timeZone'), ...words('UTC GMT Etc/UTC Etc/GMT+5 Asia/Kolkata Europe/Kyiv US/Pacific EST PST +05:30 -03 +00:00')];
const BUSY_ZONES = words('UTC America/New_York America/Los_Angeles America/Sao_Paulo Europe/London Europe/Berlin Asia/Kolkata Asia/Tokyo Australia/Sydney');
const [CALENDARS, CURRENCIES, SYSTEMS, UNITS] = words('calendar currency numberingSystem unit').map(Intl.supportedValuesOf);
const WIDTHS = words('long short narrow');
const DIGITS = words('numeric 2-digit');
const DURATION_UNITS = words('years months weeks days hours minutes seconds milliseconds microseconds nanoseconds');
const STYLES = words('full long medium short');
const SORTED = words(
  'a A á Ä ä å Å aa æ b c ç č ch Ch cz d đ dž e é È ě ğ h i I ı İ j l ł ll m n ñ ny o ö ø ő œ r ř s ß ss š ş sz t th þ u ü ű v w y z ž ż ' +
    'a1 a2 a10 1 02 10 a-b a_b ab côte coté cote Müller Mueller Muller а Б ё е ґ г і ї й я α Ά ω א ב ا أ ب پ ی क ख ক ก เก ข あ ア か が 中 文 阿 张 李 王 山 田 가 나',
);
const TEXTS = [
  ...words("Hello, world. It's don’t 3.14 1,000 e.g. U.S.A. Mr. a@b.org x_y well-known ¿Qué? ¡Sí! naïve é Привет! Ελλάδα; שלום مرحبا؟ नमस्ते क्षि। 안녕하세요"),
  ...words('👨‍👩‍👧‍👦 🇨🇦🇲🇽 👍🏽 ❤️ #tag $5 12:30 (so) "No." … \n \r\n \t ß İstanbul ırmak Iİi ΟΔΟΣ άλφα Ì https://a.example/b?c=d a:b 4th A4'),
];

/** Gives a function for each kind of case. */
export function cases(seed) {
  let state = seed;
  const random = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
  const below = limit => Math.floor(random() * limit);
  const pick = list => list[below(list.length)];
  const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
  const some = (count, make) => Array.from({ length: count }, make);

  const variants = new Map();
  function locale(extensions = []) {
    const language = pick(random() < 0.6 ? COMMON : LANGUAGES);
    if (!variants.has(language)) {
      const tags = [...REGIONS, ...words('Latn Cyrl Arab Hans Hant Hant-HK Hans-CN')].map(subtag => `${language}-${subtag}`);
      variants.set(language, tags.filter(tag => new Intl.Segmenter(tag).resolvedOptions().locale === tag));
    }
    const tag = maybe(0.05, REGIONS.map(region => `${language}-${region}`)) ?? maybe(0.7, variants.get(language)) ?? language;
    const extension = maybe(0.1, extensions);
    return maybe(0.01, [['tlh', tag], 'default', 'en_US', 'en-US-POSIX', tag.toUpperCase()]) ?? (extension ? `${tag}-u-${extension}` : tag);
  }

  // Adding zero leaves no -0, which JSON would lose.
  const number = () => 0 + pick([1, 1, 1, -1]) * (maybe(0.3, [0, 1, 2, 3, 5, 11, 21, 100, 1000, 1e6, 2e6, 999_999, 0.5, 1.5]) ?? Number((10 ** (random() * 16 - 3)).toPrecision(1 + below(8))));
  const time = () => Math.floor(random() < 0.9 ? 1.5e12 + random() * 4e11 : random() * 4e12 - 1.5e12);
  const rounding = (digits = below(4)) => ({
    ...pick([
      { maximumFractionDigits: digits },
      { minimumSignificantDigits: maybe(0.5, [1 + digits]), maximumSignificantDigits: 1 + digits + below(2) },
      { minimumFractionDigits: maybe(0.8, [digits]), maximumFractionDigits: maybe(0.8, [digits]), roundingIncrement: pick([2, 3, 5, 10, 25, 50, 250, 5000]) },
      {
        minimumFractionDigits: maybe(0.4, [digits]), maximumFractionDigits: maybe(0.7, [digits + below(2)]), minimumSignificantDigits: maybe(0.3, [1, 2]),
        maximumSignificantDigits: maybe(0.7, [2, 3, 5]), roundingPriority: pick(words('morePrecision lessPrecision')),
      },
    ]),
    roundingMode: maybe(0.7, words('ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven')),
    trailingZeroDisplay: maybe(0.2, ['stripIfInteger']),
  });
  const numberOptions = () => ({
    ...pick([
      {},
      { style: 'percent' },
      { style: 'currency', currency: pick(words('USD EUR GBP JPY CHF INR')) },
      { style: 'currency', currency: pick(CURRENCIES), currencyDisplay: maybe(0.7, words('code name narrowSymbol')), currencySign: maybe(0.3, ['accounting']) },
      { style: 'unit', unit: maybe(0.3, [`${pick(UNITS)}-per-${pick(UNITS)}`, 'kilometer-per-hour']) ?? pick(UNITS), unitDisplay: pick(WIDTHS) },
    ]),
    notation: maybe(0.35, words('compact compact compact scientific engineering')),
    compactDisplay: maybe(0.4, ['long']),
    signDisplay: maybe(0.2, words('always never exceptZero negative')),
    useGrouping: maybe(0.1, [false, true, 'min2', 'auto']),
    ...maybe(0.3, [{ maximumFractionDigits: below(3) }, { minimumFractionDigits: below(3) }, { maximumSignificantDigits: 1 + below(4) }, { minimumIntegerDigits: 2 }]),
    numberingSystem: maybe(0.03, SYSTEMS),
  });
  const dateFields = () => ({
    weekday: maybe(0.3, WIDTHS), era: maybe(0.05, WIDTHS), year: maybe(0.7, DIGITS), month: maybe(0.9, [...DIGITS, ...WIDTHS]), day: maybe(0.8, DIGITS),
  });
  const timeFields = () => ({
    hour: maybe(0.9, DIGITS), minute: maybe(0.85, DIGITS), second: maybe(0.3, DIGITS), dayPeriod: maybe(0.05, WIDTHS), fractionalSecondDigits: maybe(0.05, [1, 2, 3]),
  });
  const zoneName = () => ({ timeZoneName: pick(words('short short long long shortOffset longOffset shortGeneric longGeneric')) });
  const dateOptions = () => ({
    ...pick([
      () => ({}),
      dateFields,
      dateFields,
      () => ({ ...timeFields(), ...maybe(0.3, [zoneName()]) }),
      () => ({ ...dateFields(), ...timeFields(), ...maybe(0.3, [zoneName()]) }),
      () => ({ dateStyle: maybe(0.7, STYLES), timeStyle: maybe(0.6, STYLES) }),
    ])(),
    ...maybe(0.25, [{ hour12: true }, { hour12: false }, { hourCycle: pick(words('h11 h12 h23 h24')) }]),
    timeZone: pick(BUSY_ZONES),
  });
  const [numbering, dating] = [words('nu-latn nu-arab nu-deva nu-thai'), words('nu-latn nu-arab hc-h11 hc-h12 hc-h23 hc-h24 ca-gregory')];
  const formatting = () => pick(words('format format formatToParts resolvedOptions'));
  const tag = () => [maybe(0.02, ['und']) ?? pick(random() < 0.7 ? COMMON : LANGUAGES), maybe(0.15, words('Latn Hans Hant Cyrl')), maybe(0.5, random() < 0.5 ? REGIONS : words('US GB BR CH MX CA 419'))].filter(Boolean).join('-');

  // Node aborts when asked for the parts of a few patterns in these locales.
  const date = (tag, options, method, ...times) =>
    ['DateTimeFormat', tag, options, /\b(gd|ksh|sc|my|te|gl|ak|kok|de-CH)\b/i.test(tag) ? method.replace('ToParts', '') : method, ...times];

  return {
    numbers: () => ['NumberFormat', locale(numbering), numberOptions(), formatting(), maybe(0.02, ['NaN', '-Infinity']) ?? number()],
    rounding: () => [
      'NumberFormat', locale(), { ...maybe(0.5, [numberOptions()]), ...rounding() }, formatting(), maybe(0.4, [(below(4000) - 2000) / pick([2, 8, 200, 1000])]) ?? number(),
    ],
    numberRanges: () => ['NumberFormat', locale(numbering), numberOptions(), 'formatRange', number(), number()],
    dates: () => date(locale(dating), dateOptions(), formatting(), time()),
    dateMethods: () => ['Date', locale(dating), dateOptions(), pick(words('toLocaleString toLocaleDateString toLocaleTimeString')), time()],
    dateRanges: (start = time()) => date(locale(dating), dateOptions(), 'formatRange', start, start + Math.floor(10 ** (4 + random() * 7))),
    calendars: () => date(locale(dating), { ...dateOptions(), calendar: pick(CALENDARS) }, formatting(), time()),
    zones: () => date(locale(dating), { hour: 'numeric', minute: 'numeric', ...zoneName(), timeZone: pick(ZONES) }, formatting(), time()),
    relativeTimes: () => [
      'RelativeTimeFormat', locale(numbering), { style: pick(WIDTHS), numeric: pick(['always', 'auto']) }, formatting(),
      maybe(0.4, [-2, -1, 0, 1, 2]) ?? number(), pick(words('second minutes hour day days week month quarter year')),
    ],
    durations: (sign = pick([1, 1, 1, -1]), unit = pick(DURATION_UNITS)) => [
      'DurationFormat', locale(numbering),
      {
        style: maybe(0.8, [...WIDTHS, 'digital']), fractionalDigits: maybe(0.15, [0, 2, 3, 9]),
        [unit]: maybe(0.2, [...WIDTHS, ...DIGITS]), [`${pick([unit, 'hours'])}Display`]: maybe(0.2, ['always', 'auto']),
      },
      'format', Object.fromEntries(some(1 + below(4), () => [pick(DURATION_UNITS), 0 + sign * pick([0, 1, 2, below(60), below(5000)])])),
    ],
    lists: () => [
      'ListFormat', locale(), { style: pick(WIDTHS), type: pick(words('conjunction disjunction unit')) }, formatting(),
      some(below(6), () => pick(['', ...words('Ana Inés hielo hijo ocho 8 11 Hora דן 中')])),
    ],
    plurals: () => [
      'PluralRules', locale(), { type: maybe(0.3, ['ordinal']), minimumFractionDigits: maybe(0.1, [1, 2]), ...maybe(0.1, [rounding()]) },
      pick(words('select select select selectRange resolvedOptions')), maybe(0.5, [below(125)]) ?? number(), below(30),
    ],
    sorting: () => [
      'Collator', locale(words('co-phonebk co-trad co-stroke co-pinyin kn kf-upper')),
      {
        sensitivity: maybe(0.4, words('base accent case')), numeric: maybe(0.2, [true, false]), caseFirst: maybe(0.1, words('upper lower false')),
        ignorePunctuation: maybe(0.1, [true, false]), usage: maybe(0.05, ['search']),
      },
      pick(words('compare compare compare resolvedOptions')), ...some(12, () => pick(SORTED) + (maybe(0.3, SORTED) ?? '')),
    ],
    segments: () => ['Segmenter', locale(), { granularity: pick(words('grapheme word sentence')) }, 'segment', some(below(6), () => pick(TEXTS) + pick([' ', ' ', ' ', ''])).join('')],
    cases: () => ['String', maybe(0.5, words('tr az lt el tr-TR')) ?? locale(), {}, pick(words('toLocaleUpperCase toLocaleLowerCase')), some(3, () => pick(TEXTS)).join(' ')],
    names() {
      const [type, code] = pick([
        ['language', tag()], ['language', tag()], ['region', pick(REGIONS)], ['region', pick(REGIONS).toLowerCase()], ['currency', pick(CURRENCIES)],
        ['script', pick(words('Latn Hans Hant arab Cyrl Zzzz Qaaa'))], ['calendar', pick(CALENDARS)], ['dateTimeField', pick(words('era year weekOfYear day dayPeriod timeZoneName'))],
      ]);
      return ['DisplayNames', locale(), { type, style: maybe(0.3, WIDTHS), fallback: maybe(0.2, ['none']), languageDisplay: maybe(0.3, ['standard']) }, 'of', code];
    },
    tags: () => [
      'Locale', tag() + (maybe(0.2, words('-u-ca-buddhist -u-hc-h12-kn -u-nu-arab-co-phonebk -u-rg-egzzzz -u-rg-gbsct -u-sd-gbeng -u-fw-wed -u-ca-iso8601 -x-own')) ?? ''),
      maybe(0.2, [{ region: 'ch' }, { hourCycle: 'h23', numeric: true }, { calendar: 'hebrew', script: 'latn' }]) ?? {},
      pick(words('toString maximize minimize baseName language script region calendar hourCycle numeric getWeekInfo getTextInfo getCalendars getHourCycles getNumberingSystems getTimeZones getCollations')),
    ],
  };
}
