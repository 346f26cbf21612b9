// Seeded spellings of dates: as programs and people write them, damaged, and texts that are no date.

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const ZONE_NAMES = 'Z z UT UTC utc GMT EST EDT CST CDT MST MDT PST PDT CET CEST BST IST JST AEST A Europe/Paris'.split(' ');
const SPACES = [...' \t\n\v\f\r\x85\xa0\u1680\u180e\u2000\u2003\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff', '  ', '\r\n'];
const MARKS = [...'::::----++..,,//()TtZ@#*\'"_[]|~;=\0\x01é−–年１\u200e\u0141\u0130\u212a\ud83d', '::', '😀'];
const EDGES = '0 00 000 0000 000000 1 01 12 13 23 24 31 32 49 50 59 60 99 100 999 1000 2400 9999 275760 271821 596523 596524 1193047'.split(' ');
const WORDS = 'am PM a.m. at of on th de Q W week Room Mayor Marketing Decade junk Ju Sept utcx today null Invalid Date N/A'.split(' ');

const LOCALES = `en-US en-GB en-AU en-CA en-IN de-DE fr-FR es-ES es-MX it-IT pt-BR nl-NL sv-SE da-DK fi-FI pl-PL cs-CZ
  hu-HU ru-RU tr-TR el-GR he-IL ar-EG fa-IR hi-IN th-TH vi-VN id-ID ja-JP ko-KR zh-CN zh-TW`.split(/\s+/);
const STYLES = [
  {},
  { year: 'numeric', month: 'long' },
  { month: 'short', day: 'numeric' },
  { year: 'numeric', month: 'numeric', day: 'numeric', hour: 'numeric', minute: 'numeric', second: 'numeric' },
  { year: 'numeric', month: 'short', day: '2-digit', hour: '2-digit', minute: '2-digit', timeZoneName: 'longOffset' },
  ...['short', 'medium', 'long', 'full'].flatMap(style => [{ dateStyle: style }, { dateStyle: style, timeStyle: style }]),
];
const FORMATS = LOCALES.flatMap(locale =>
  STYLES.map(style => new Intl.DateTimeFormat(locale, { ...style, timeZone: 'America/Chicago' })));

// Each letter after a % is one of `fields`, below.
const LAYOUTS = {
  iso: ['%Y', '%Y-%m', '%Y-%m-%d', '%Y-%m-%dT%T', '%Y-%m-%dT%T%f%o', '%Y-%m-%dT%T%fZ', '%Y-%m-%dT%H:%M%o', '%Y-%mT%H:%M',
    '%E-%m-%d', '%E-%m-%dT%T%f%o', '%Y%m%dT%H%M%SZ', '%Y-%m-%dT%H', '%Y-%m-%dT%T%o[%Z]', '%Y-%m-%dT24:00:00%f'],
  limits: ['+275760-09-1%1T%T%o', '-271821-04-%2T%T%o', '+275760-09-13T00:00:00.00%1Z', 'Sep 1%1 275760 %T', '-271821-04-%2 %T'],
  databases: ['%Y-%m-%d %T', '%Y-%m-%d %T%f%o', '%Y-%m-%d %T%f %o', '%Y-%m-%d %T %Z', '%Y-%m-%d %H:%M%o', '%d-%b-%y', '%E-%m-%d %T',
    '%d-%b-%y %I.%M.%S%f %p', '%b %e %Y %I:%M%p', '%b %e %Y %T:%3', '%Y-%m-%d-%H.%M.%S%f', '0000-00-00 %T', '%Y-%m-%d%o'],
  logs: ['%d/%b/%Y:%T %o', '[%a %b %d %T%f %Y]', '%b %e %T', '%Y/%m/%d %T%o', '%Y-%m-%d %T,%3', '%b %e, %Y @ %T%f', '%Y:%m:%d %T',
    '%a %b %e %T %Z %Y', '%a %b %e %T %Y %o', '%Y.%m.%d %T', '%Y-%m-%d %T%f %o %Z', '%Y-%m-%d_%H-%M-%S', '%T %Y-%m-%d'],
  mail: ['%a, %d %b %Y %T %o', '%a, %e %b %y %H:%M %Z', '%a, %d %b %Y %T %o (%Z)', '%A, %d-%b-%y %T GMT',
    '%a %b %d %Y %T GMT%o (%w (%w) Time)', 'On %a, %b %e, %Y at %I:%M %p', '%A, %B %e, %Y %I:%M %p', '%e %b %Y %Z%o'],
  spreadsheets: ['%n/%e/%Y', '%n/%e/%y', '%d/%m/%Y', '%d.%m.%Y', '%n/%e/%Y %I:%M:%S %p', '%m-%d-%Y %H:%M', '%e-%b', '%b-%y',
    '%n/%e', '%B %Y', '%Y/%n/%e', '%Y-%n-%e', '%Y %B %e', '%I:%M %p', '%I:%M %p %n/%e/%Y', '%B %eth, %Y', '%B %e %Y %I %p'],
  others: ['Q%1 %Y', '%Y-W%d', '%w %#', '%w-%#', '%w%#', '%#', '%#%f', '%#.%#.%#', 'v%1.%e', '%#-%#-%#', '+1 (%3) %3-%#', '%w', ''],
};

/** Gives a function that makes one more spelling at each call. */
export function spellings(seed) {
  let state = seed >>> 0;
  // A linear congruential generator, of which only the high bits are used.
  const below = limit => Math.floor((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32 * limit);
  const pick = list => list[below(list.length)];
  const repeat = (count, make) => Array.from({ length: count }, make).join('');
  const pad = (number, width = 2) => String(number).padStart(width, '0');
  const digits = count => repeat(count, () => below(10));
  const year = () => (below(10) ? 1960 + below(90) : below(pick([100, 2000, 10000])));

  function offset() {
    const [hours, minutes] = [below(below(10) ? 15 : 30), pick(['00', '00', '30', '45', digits(2)])];
    return pick('+-') + pick([`${pad(hours)}:${minutes}`, pad(hours) + minutes, pad(hours), hours, `${hours}:${minutes}`]);
  }

  const fields = {
    Y: () => pad(year(), 4),
    E: () => pick('+-') + pad(pick([0, year(), below(280000)]), 6),
    y: () => digits(2),
    m: () => pad(1 + below(12)),
    n: () => 1 + below(12),
    B: () => pick(MONTHS),
    b: () => pick(MONTHS).slice(0, 3),
    d: () => pad(1 + below(31)),
    e: () => 1 + below(31),
    A: () => pick(WEEKDAYS),
    a: () => pick(WEEKDAYS).slice(0, 3),
    // Clocks change in the small hours.
    H: () => pad(below(pick([4, 25]))),
    I: () => below(14),
    M: () => pad(below(4) && below(61)),
    S: () => fields.M(),
    T: () => fill('%H:%M:%S'),
    f: () => `.${'0'.repeat(below(2) && below(5))}${digits(pick([0, 1, 2, 3, 3, 3, 6, 7, 9, 12]))}`,
    p: () => pick(['AM', 'PM', 'am', 'pm']),
    o: offset,
    Z: () => pick(ZONE_NAMES),
    w: () => pick(WORDS),
    1: () => below(5),
    2: () => 19 + below(3),
    3: () => digits(3),
    '#': () => (below(2) ? pick(EDGES) : digits(1 + below(pick([2, 4, 14])))),
  };
  const fill = layout => layout.replace(/%(.)/g, (_, letter) => fields[letter]());
  const piece = () => pick([() => pick(MARKS), () => pick(MARKS), () => ' ', () => pick(SPACES), fields['#'], fields.e,
    () => pick(Object.values(fields))()])();

  const laidOut = () => fill(pick(pick(Object.values(LAYOUTS))));
  const localised = () => pick(FORMATS).format((below(2 ** 32) - 2 ** 30) * 1000);
  const jumble = () => repeat(1 + below(10), piece);

  function splice(text, removed, inserted) {
    const at = below(text.length + 1);
    return text.slice(0, at) + inserted + text.slice(at + removed);
  }
  const damage = [
    text => text.replaceAll(' ', () => pick(SPACES)),
    text => pick(SPACES) + text,
    text => text + pick(SPACES),
    text => piece() + text,
    text => text + piece() + piece(),
    text => text.toUpperCase(),
    text => text.toLowerCase(),
    text => text.slice(0, below(text.length)),
    text => text.replace(/\d+/g, number => (below(4) ? number : fields['#']())),
    text => text.replace(/\W/g, mark => (below(4) ? mark : pick(MARKS))),
    text => splice(text, 1 + below(3), ''),
    text => splice(text, below(2), piece()),
    text => splice(text, 0, pick([' ', '0', '(', '()', 'x']).repeat(below(200))),
  ];

  return () => {
    let text = pick([laidOut, laidOut, laidOut, localised, jumble])();
    while (below(2)) text = pick(damage)(text);
    return text;
  };
}
