import { DAY, HOUR, MINUTE, NOW, day, iso, seeded, times } from './seeded.mjs';

/** @returns {Record<string, unknown>} */
export function smallResults() {
  const { int, chance, pick, hex, words, sentence, prose, ago, user } = seeded(101);
  const keys = ['API', 'DB', 'CACHE', 'QUEUE', 'MAIL', 'SEARCH', 'BILLING']
    .flatMap((group) => ['HOST', 'PORT', 'TIMEOUT_MS', 'POOL_SIZE', 'DEBUG'].map((name) => `${group}_${name}`));
  /** @param {string} stage */
  const envFile = (stage) => {
    const lines = keys.filter(() => chance(0.92)).map((key) => {
      const comment = chance(0.3) ? `\n# ${sentence()}\n` : '';
      let value = key.endsWith('DEBUG') ? String(chance(0.3)) : String(pick([5000, 5000, 5000, 8080]));
      if (key.endsWith('HOST')) value = `"${hex(4)}.${chance(0.3) ? 'staging' : stage}.example.net"`;
      return `${comment}${chance(0.1) ? 'export ' : ''}${key}=${value}${chance(0.1) ? ` # ${words(3)}` : ''}`;
    });
    return { path: `deploy/${stage}.env`, sha: hex(40), encoding: 'utf-8', content: `${lines.join('\n')}\n` };
  };
  return {
    'calendar:freeBusy': {
      kind: 'calendar#freeBusy', timeMin: '2025-07-01T00:00:00Z', timeMax: '2025-07-05T00:00:00Z',
      calendars: Object.fromEntries(times(5, (n) => [`user${n + 1}@example.com`, {
        busy: times(12, (i) => {
          const start = Date.UTC(2025, 6, 1 + Math.floor(i / 3), 9 + (i % 3) * 3, 30 * int(0, 2));
          return { start: iso(start), end: iso(start + pick([25, 30, 60]) * MINUTE) };
        }),
      }])),
    },
    'github:getPullRequest': {
      id: 880412, number: 412, title: words(7), body: prose(6), state: 'open', draft: false, user: user(),
      mergeable: true, merged_at: null, created_at: iso(ago(9)), additions: 311, deletions: 84,
      head: { ref: 'billing-export', sha: hex(40) }, base: { ref: 'main', sha: hex(40) },
      labels: [{ id: 7, name: 'billing', color: hex(6) }], requested_reviewers: [user(9)],
    },
    'github:listReviews': times(6, (i) => ({
      id: 9100 + i, user: user(int(1, 4)), body: chance(0.6) ? prose(2) : '', commit_id: hex(40),
      state: pick(['APPROVED', 'APPROVED', 'COMMENTED', 'CHANGES_REQUESTED']), submitted_at: iso(NOW - (9 - i) * HOUR),
    })),
    'github:listCheckRuns': {
      total_count: 6,
      check_runs: ['lint', 'types', 'unit', 'e2e', 'build', 'preview'].map((name, i) => ({
        id: 300 + i, name, status: i === 5 ? 'in_progress' : 'completed', started_at: iso(ago(1)),
        conclusion: i === 5 ? null : ['success', 'skipped', 'success', 'failure', 'success'][i],
        html_url: `https://ci.example.com/runs/${hex(10)}`, output: { title: words(3), summary: sentence() },
      })),
    },
    'config:getStagingFile': envFile('staging'),
    'config:getProductionFile': envFile('production'),
    'expenses:getReport': {
      id: 'rpt_2291', submitter: user(), status: 'submitted', currency: 'EUR', approved_at: null,
      expenses: times(14, (i) => ({
        id: `exp_${hex(8)}`, date: day(NOW - (12 - (i % 4)) * DAY), merchant: `Vendor ${int(1, 40)}`,
        category: pick(['meals', 'meals', 'lodging', 'transport']), amount: int(900, 16_000) / 100,
        currency: pick(['EUR', 'CHF', 'GBP']), memo: chance(0.7) ? sentence() : null,
        receipt: chance(0.75) ? { url: `https://files.example.com/${hex(16)}.pdf`, pages: 1 } : null,
      })),
    },
    'expenses:getPolicy': {
      id: 'pol_travel', updated_at: iso(ago(90)), receipt_required_over: 25,
      daily_limits: { meals: 75, lodging: 180 }, exchange_rates: { EUR: 1, CHF: 1.07, GBP: 1.17 },
    },
    'weather:getHourlyForecast': {
      latitude: 47.4, longitude: 8.5, timezone: 'UTC', elevation: 410,
      hourly_units: { temperature_2m: '°C', precipitation_probability: '%', wind_gusts_10m: 'km/h' },
      hourly: {
        time: times(120, (i) => iso(NOW + (12 + i) * HOUR).slice(0, 16)),
        temperature_2m: times(120, (i) => (270 - Math.abs((i % 24) - 14) * 11 + int(-15, 25)) / 10),
        precipitation_probability: times(120, (i) => (i > 30 && i < 62 ? int(30, 90) : int(0, 25))),
        wind_gusts_10m: times(120, (i) => int(50, i > 96 ? 550 : 330) / 10),
      },
    },
  };
}
