// Seeded tool results for the seven blind workloads in this folder, keyed by tool name.

let state = 0;
/** @type {() => number} */
const unit = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
/** @type {(low: number, high: number) => number} */
const int = (low, high) => low + Math.floor(unit() * (high - low + 1));
/** @type {<T>(items: T[]) => T} */
const oneOf = items => items[int(0, items.length - 1)];
/** @type {<T>(length: number, make: (index: number) => T) => T[]} */
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const WORDS = 'account backup cache device export folder group history import link plan queue report sync'.split(' ');
const TOWNS = ['Leeds', 'York', 'Bath', 'Derby', 'Exeter', 'Milton Keynes', 'St Albans', 'Dundee', 'Swansea'];
const PHRASES = {
  de: ['„{name}“ wurde gelöscht.', 'Größe überschritten:\n{count} Dateien', 'Öffne <a href="/hilfe">die Hilfe</a>'],
  ja: ['「{name}」を削除しました。', 'サイズの上限を超えました:\n{count} 件', '<a href="/help">ヘルプ</a>を開く 📖'],
  uk: ['«{name}» видалено.', 'Перевищено розмір:\n{count}\u00a0файлів', 'Відкрийте <a href="/help">довідку</a>'],
  en: ['"{name}" was deleted from C:\\Shared.', 'Size exceeded:\n\t{count} files', 'Open <a href="/help">Help</a> 📖'],
};
/** @type {(count: number) => string} */
const words = count => times(count, () => oneOf(WORDS)).join(' ');
/** @type {(depth: number) => object} */
const suite = depth => ({
  title: words(2),
  ...(depth < 3 && unit() < 0.6 && { suites: times(int(1, 3), () => suite(depth + 1)) }),
  tests: times(int(0, 6), () => {
    const title = `handles ${words(int(2, 5))}`;
    if (unit() < 0.08) return { title, skipped: true, reason: oneOf([null, 'needs network']) };
    const failures = times(unit() < 0.12 ? int(1, 3) : 0, () => ({
      status: 'failed', ms: int(200, 30000),
      ...(unit() < 0.8 && { error: { message: `Missing ${words(2)}`, at: { line: int(1, 400), column: int(1, 60) } } }),
    }));
    const attempts = failures.length < 3 ? [...failures, { status: 'passed', ms: int(5, 4000) }] : failures;
    return { title, ...(unit() < 0.3 && { meta: { owner: `team${int(1, 6)}`, tags: words(2).split(' ') } }), attempts };
  }),
});

/** @type {(seed?: number) => Record<string, unknown>} */
export function cannedResults(seed = 2027) {
  state = seed;
  let [lat, lon, ele] = [46.4983, 11.3548, 262];
  return {
    'ci:testReport': { run: 8812, suites: times(40, () => suite(0)) },
    'rides:track': { name: 'Bolzano valley', points: times(1800, i => ({
      t: i * 5, lat: +(lat += (unit() - 0.2) * 4e-4).toFixed(6), lon: +(lon += (unit() - 0.2) * 6e-4).toFixed(6),
      ele: +(ele += (unit() - (i % 600 < 350 ? 0.25 : 0.8)) * 3).toFixed(1), watts: +(90 + unit() * 190).toFixed(2),
    })) },
    'i18n:strings': times(450, i => ({
      key: `${words(2).replace(' ', '.')}.${i}`, source: PHRASES.en[i % 3],
      translations: Object.fromEntries(['de', 'ja', 'uk'].map(locale => {
        const [text, roll] = [PHRASES[locale][i % 3], unit()];
        return [locale, roll < 0.03 ? '' : roll < 0.07 ? text.replace(/\{\w+\}/, '{nom}').replace('</a>', '') : text];
      })),
    })),
    'wiki:export': times(60, i => ({
      id: `page-${i}`, title: words(3), space: oneOf(['eng', 'ops', 'sales']), archived: unit() < 0.1,
      body: times(int(3, 12), () => times(int(2, 5), () => `The ${words(int(6, 14))}.`).join(' ')).join('\n\n'),
    })),
    'search:upsert': { ok: true, taskId: 5120 },
    'chargers:list': times(500, i => ({
      id: `EV-${1000 + i}`, town: oneOf(TOWNS), street: `${int(1, 200)} ${oneOf(['Mill', 'Park', 'Quay'])} Road`,
      lat: int(505000, 565000) / 1e4, lng: int(-42000, 5000) / 1e4, status: unit() < 0.9 ? 'active' : 'closed',
      connectors: times(int(1, 4), () => ({ type: oneOf(['CCS', 'Type 2', 'CHAdeMO']), kw: oneOf([7, 22, 50, 150]) })),
    })),
    'files:read': { path: 'signups.csv', text: 'email,organisation,town,ticket,registered\n' + times(1500, () => [
      `${oneOf(['user', 'user', 'User', ' user'])}${int(1, 2500)}${unit() < 0.97 ? '@' : ' at '}example.org`,
      oneOf(['Quay Labs', '"Mill Works, Ltd"', '"The ""Park"" Studio"', 'Harbour College', '']), oneOf(TOWNS),
      oneOf(['standard', 'Standard', 'STUDENT', 'speaker ']), `${int(1, 28)}/${int(1, 6)}/2026`,
    ].join(',')).join('\n') + '\n' },
    'league:matches': times(1400, id => {
      const home = int(0, 119);
      return { id, home: `user${home}`, away: `user${(home + int(1, 119)) % 120}`, score: [int(0, 5), int(0, 4)] };
    }),
  };
}
