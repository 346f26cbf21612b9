// A seeded generator and the vocabulary shared by the canned results.
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const NOW = Date.UTC(2025, 5, 30, 12);

const WORDS = `the the the a to to and of in for on with we it is that this after before when not still again
  customer account report export invoice order team release change page request error update review plan data
  should could needs looks fails works shows takes moved checked slow new last next weekly missing correct
  dashboard settings billing search upload schedule contract budget delivery migration access`.split(/\s+/);
const ODD = [
  'café', 'naïve', 'Zürich', '請求書', '—', '€40', '"urgent"', 'C:\\temp', '🎉', 'it’s', 'R&D', '<draft>',
];

/** @type {(ms: number) => string} */
const iso = (ms) => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
/** @type {(ms: number) => string} */
const day = (ms) => iso(ms).slice(0, 10);
/** @type {<T>(n: number, make: (i: number) => T) => T[]} */
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));

/** @param {number} seed */
function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  /** @type {(low: number, high: number) => number} */
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  /** @type {(p: number) => boolean} */
  const chance = (p) => next() < p;
  /** @type {<T>(items: readonly T[]) => T} */
  const pick = (items) => items[int(0, items.length - 1)];
  /** @type {(n: number) => string} */
  const hex = (n) => times(n, () => int(0, 15).toString(16)).join('');
  /** @type {(n: number) => string} */
  const words = (n) => times(n, () => pick(chance(0.02) ? ODD : WORDS)).join(' ');
  const sentence = () => `${words(int(6, 14)).replace(/^[a-z]/, (c) => c.toUpperCase())}.`;
  /** @type {(n: number) => string} */
  const prose = (n) => times(n, () => sentence() + (chance(0.2) ? '\n' : ' ')).join('').trim();
  /** @type {(days: number) => number} */
  const ago = (days) => NOW - int(60, days * 86_400) * 1000;
  const user = (n = int(1, 18)) => ({
    id: 5000 + n, login: `user${n}`, email: `user${n}@example.com`, url: `https://id.example.com/users/user${n}`,
  });
  return { int, chance, pick, hex, words, sentence, prose, ago, user };
}

/** @returns {Record<string, unknown>} */
function smallResults() {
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

/** @returns {Record<string, unknown>} */
function mediumResults() {
  const { int, chance, pick, hex, words, sentence, prose, ago, user } = seeded(202);
  const headings = ['Overview', 'Getting started', 'Limits & quotas', 'Roles (beta)', 'Next steps', 'Troubleshooting'];
  const anchors = ['overview', 'getting-started', 'limits--quotas', 'roles-beta', 'next-steps', 'troubleshooting'];
  /** @param {number} n */
  const docPath = (n) => `${['guides', 'reference', 'admin'][n % 3]}/topic-${n}.md`;
  const link = () => `[${words(2)}](${pick([
    `../${docPath(int(0, 46))}`, `../${docPath(int(0, 44))}#${pick(anchors)}`, `#${pick(anchors)}`,
    `https://www.example.org/${hex(6)}`,
  ])})`;
  /** @param {string} heading */
  const section = (heading) => `## ${heading}\n\n${prose(4)} See ${link()}.\n\n- ${sentence()}\n- ${link()}\n\n${
    chance(0.3) ? `\`\`\`sh\n# ${words(3)}\nctl sync --id "${hex(8)}"\n\`\`\`\n\n` : ''}${prose(2)}\n`;
  /** @param {number} ms */
  const stamp = (ms) => new Date(ms).toISOString().slice(11, 23);
  let clock = 0;
  let speaker = 1;
  return {
    'jira:searchIssues': {
      startAt: 0, maxResults: 200, total: 140,
      issues: times(140, (i) => {
        const [name, key] = pick([['To Do', 'new'], ['In Review', 'indeterminate'], ['Done', 'done']]);
        return {
          id: String(10_000 + i), key: `OPS-${i + 1}`, self: `https://jira.example.com/rest/api/2/issue/${10_000 + i}`,
          fields: {
            summary: words(7), description: chance(0.85) ? prose(int(3, 9)) : null,
            status: { name, statusCategory: { key } }, issuetype: { name: pick(['Bug', 'Story']), subtask: false },
            priority: { name: pick(['High', 'Medium', 'Low']) }, assignee: chance(0.9) ? user(int(1, 9)) : null,
            reporter: user(), created: iso(ago(40)), updated: iso(ago(10)), labels: chance(0.3) ? ['backend'] : [],
            customfield_10016: pick([1, 2, 3, 5, 8, null]),
            issuelinks: times(int(0, 2), () => ({
              id: hex(6), type: { name: pick(['Blocks', 'Relates', 'Relates']) },
              [pick(['inwardIssue', 'outwardIssue'])]: { key: `OPS-${int(1, 140)}` },
            })),
          },
        };
      }),
    },
    'billing:listInvoices': {
      object: 'list', has_more: false,
      data: times(175, (i) => {
        const customer = int(1, 35);
        const created = ago(160) / 1000;
        const lines = times(int(1, 4), () => ({
          id: `il_${hex(14)}`, description: words(6), amount: int(2000, 250_000), quantity: 1, proration: false,
        }));
        const total = lines.reduce((sum, line) => sum + line.amount, 0);
        const status = pick(['open', 'open', 'open', 'paid', 'void']);
        return {
          id: `in_${hex(20)}`, object: 'invoice', number: `INV-${4000 + i}`, status, created, total,
          due_date: chance(0.95) ? created + 30 * 86_400 : null, currency: customer % 4 ? 'usd' : 'eur',
          amount_paid: status === 'paid' ? total : pick([0, 0, 0, 1500]), discount: null, footer: sentence(),
          customer: { id: `cus_${customer}`, name: `Company ${customer}`, email: `ap${customer}@example.org` },
          hosted_invoice_url: `https://pay.example.com/i/${hex(32)}`, lines: { object: 'list', data: lines },
        };
      }),
    },
    'slack:conversationsHistory': {
      ok: true, has_more: false,
      messages: times(270, (i) => {
        const text = `${chance(0.25) ? `<@U${int(101, 130)}> ` : ''}${prose(int(1, 3))}${
          chance(0.3) ? ` Does anyone know why <https://wiki.example.com/${hex(6)}|this> ${words(4)}?` : ''}`;
        return {
          type: 'message', user: `U${int(101, 130)}`, client_msg_id: hex(32), team: 'T01', text,
          ts: `${(NOW - (i * 45 + int(1, 40)) * MINUTE) / 1000}.${int(100_000, 999_999)}`,
          blocks: [{ type: 'section', block_id: hex(5), text: { type: 'mrkdwn', text } }],
          ...(chance(0.08) && { subtype: 'bot_message', bot_id: 'B07' }),
          ...(chance(0.5) && { reply_count: int(1, 6), reply_users: times(int(1, 2), () => `U${int(101, 130)}`) }),
          ...(chance(0.3) && { reactions: [{ name: pick(['eyes', 'white_check_mark', '+1']), count: int(1, 4) }] }),
        };
      }),
    },
    'slack:usersList': {
      ok: true,
      members: times(30, (i) => ({
        id: `U${101 + i}`, name: `user${i + 1}`, deleted: false, is_bot: false,
        profile: { title: words(2), status_text: '', image_72: `https://img.example.com/${hex(16)}.png` },
      })),
    },
    'crm:listContacts': {
      paging: null,
      results: times(300, (i) => {
        const n = int(1, 800);
        const email = `${pick(['user', 'user', 'User'])}${n}${chance(0.1) ? '+news' : ''}@example.org`;
        const phone = `${pick(['+1 ', ''])}(${200 + (n % 700)}) 555-01${String(n % 100).padStart(2, '0')}`;
        return {
          id: String(70_000 + i), createdAt: iso(ago(900)), updatedAt: iso(ago(60)), archived: false, owner: user(),
          properties: {
            email: chance(0.92) ? email : null, phone: chance(0.7) ? phone : null,
            company: chance(0.8) ? `Company ${n % 90}` : '', jobtitle: pick(['Buyer', 'CTO', 'Ingénieur', null]),
            city: pick(['Montréal', 'Denver', 'Austin', null]), lifecyclestage: pick(['lead', 'customer']),
            notes: chance(0.7) ? prose(3) : null, source: pick(['ORGANIC_SEARCH', 'IMPORT', 'EVENT']),
          },
        };
      }),
    },
    'docs:readFiles': {
      ref: 'main',
      files: times(45, (i) => ({
        path: docPath(i), sha: hex(40), updated_at: iso(ago(400)),
        content: `---\nowner: ${user().login}\n---\n# ${words(4)}\n\n${
          headings.filter(() => chance(0.93)).map(section).join('\n')}`,
      })),
    },
    'meetings:getTranscript': {
      id: hex(16), topic: 'Quarterly planning — workshop', format: 'vtt', started_at: iso(NOW - DAY), host: user(),
      content: `WEBVTT\n\n${times(1250, (i) => {
        const start = clock + int(50, 900);
        clock = start + int(2000, 8000);
        if (chance(0.4)) speaker = pick([1, 1, 1, 2, 2, 3, 4, 5, 6, 7]);
        const said = chance(0.02)
          ? `${pick(["I'll", 'I will', 'Let me'])} ${pick(['send', 'draft', 'check'])} the ${words(4)}${
            pick([' by Friday', ' by tomorrow', ''])}.`
          : `${chance(0.15) ? 'Um, ' : ''}${sentence()}${chance(0.1) ? ` Is ${words(4)}?` : ''}`;
        return `${i + 1}\n${stamp(start)} --> ${stamp(clock)}\n<v user${speaker}>${said}</v>`;
      }).join('\n\n')}\n`,
    },
    'lms:listAssignments': times(10, (i) => ({
      id: 600 + i, name: `Unit ${i + 1}`, description: `<p>${prose(3)}</p>`, points_possible: pick([20, 50, 100]),
      group: i % 5 === 4 ? 'exams' : 'homework', due_at: iso(NOW - (80 - i * 7) * DAY), published: true,
    })),
    'lms:listSubmissions': times(380, (i) => {
      const student = Math.floor(i / 10) + 1;
      const missing = chance(0.06);
      return {
        id: 90_000 + i, assignment_id: 600 + (i % 10), user: user(student), attempt: missing ? null : int(1, 2),
        grade: missing ? null : `${int(50 + (student % 7) * 6, 100)}%`, missing, excused: chance(0.02),
        seconds_late: chance(0.15) ? int(60, 300_000) : 0, posted_on: day(ago(10)), submission_type: 'online_upload',
        preview_url: `https://lms.example.com/submissions/${hex(16)}`,
        submission_comments: times(int(0, 1), () => ({ id: int(1, 9999), author: 'user90', comment: prose(2) })),
      };
    }),
  };
}

/** @returns {Record<string, unknown>} */
function largeResults() {
  const { int, chance, pick, hex, words, sentence, prose, ago, user } = seeded(303);
  const agents = [
    'Mozilla/5.0 (X11; Linux x86_64; rv:127.0) Gecko/20100101 Firefox/127.0', 'shop-app/4.12.0 (Android 14)',
    'Mozilla/5.0 (compatible; ExampleBot/2.1; +https://bot.example.net)', 'curl/8.5.0',
  ];
  /** @param {number} i */
  const logLine = (i) => {
    if (chance(0.004)) return `2025/06/30 [warn] ${int(10, 99)}#0: upstream response is buffered to a temporary file`;
    const path = pick([
      `/api/orders/${int(1, 99_999)}`, `/api/users/${int(1, 9999)}/cart`, `/api/search?q=caf%C3%A9&page=${int(1, 9)}`,
      '/api/checkout', `/api/sessions/${hex(24)}`, `/api/products/${int(1, 900)}/reviews`, '/healthz', '/',
    ]);
    const failing = chance(i > 5200 && i < 5900 && path.startsWith('/api') ? 0.25 : 0.006);
    const status = failing ? pick([500, 502, 504]) : pick([200, 200, 200, 200, 200, 304, 404]);
    return `${pick(['192.0.2', '198.51.100', '203.0.113'])}.${int(1, 254)} - ${chance(0.3) ? user().login : '-'} `
      + `[30/Jun/2025:${iso(NOW - 4 * HOUR + i * 1400).slice(11, 19)} +0000] `
      + `"${chance(0.2) ? 'POST' : 'GET'} ${path} HTTP/1.1" ${status} ${int(90, 48_000)} `
      + `"${pick(['-', 'https://shop.example.com/'])}" "${pick(agents)}" `
      + `rt=${(int(3, failing ? 9000 : 30 * path.length) / 1000).toFixed(3)}`;
  };
  /** @param {number} n */
  const purl = (n) => `pkg:npm/example-lib-${n}@${n % 7}.${n % 13}.${n % 5}`;
  return {
    'logs:downloadFile': {
      name: 'edge/access.log', content_type: 'text/plain', truncated: false,
      content: `${times(10_000, logLine).join('\n')}\n`,
    },
    'helpdesk:exportTickets': {
      end_of_stream: true, after_cursor: null,
      tickets: times(950, (i) => {
        const created = ago(28);
        let at = created;
        return {
          id: 31_000 + i, url: `https://help.example.com/api/v2/tickets/${31_000 + i}.json`, subject: words(6),
          status: pick(['open', 'pending', 'solved', 'closed']), created_at: iso(created), due_at: null,
          priority: pick(['urgent', 'high', 'normal', 'normal', 'low', null]), requester: user(int(100, 900)),
          group: { name: pick(['Billing', 'Technical', 'Onboarding', 'Returns']) }, via: { channel: 'email' },
          tags: ['login', 'refund', 'api', 'mobile', 'vip', 'export'].filter(() => chance(0.25)),
          satisfaction_rating: chance(0.4) ? { score: chance(0.8) ? 'good' : 'bad', comment: sentence() } : null,
          comments: times(int(1, 6), (n) => {
            if (n) at = Math.min(NOW, at + int(3, pick([50, 200, 900])) * MINUTE);
            const role = n && chance(0.65) ? 'agent' : 'end-user';
            return {
              id: int(1e6, 9e6), author: { login: `user${role === 'agent' ? int(1, 18) : int(100, 900)}`, role },
              public: role !== 'agent' || chance(0.85), created_at: iso(at), body: prose(int(2, 5)), attachments: [],
            };
          }),
        };
      }),
    },
    'shop:listOrders': {
      orders: times(1400, (i) => ({
        id: 4_500_000 + i, name: `#${1001 + i}`, created_at: iso(ago(60)), currency: 'EUR', test: chance(0.01),
        cancelled_at: chance(0.04) ? iso(NOW - HOUR) : null, financial_status: pick(['paid', 'paid', 'pending']),
        customer: user(int(100, 999)), note: chance(0.25) ? prose(2) : null,
        order_status_url: `https://shop.example.com/orders/${hex(32)}`,
        shipping_address: {
          address1: `${int(1, 200)} Example Street`, address2: null, zip: String(int(10_000, 99_999)),
          city: pick(['München', 'Köln', 'Berlin', 'Düsseldorf']), country_code: 'DE',
        },
        line_items: times(int(1, 4), () => ({
          id: int(1e8, 9e8), sku: chance(0.98) ? `SKU-${int(0, 119)}-${pick(['S', 'M', 'L'])}` : null,
          title: words(4), quantity: int(1, 4), price: (int(500, 9000) / 100).toFixed(2), requires_shipping: true,
          tax_lines: [{ title: 'MwSt.', rate: 0.19 }], discount_allocations: [], gift_card: false,
        })),
      })),
    },
    'shop:listProducts': {
      products: times(120, (i) => ({
        id: 8000 + i, title: words(3), body_html: `<p>${prose(4)}</p>`, vendor: `Supplier ${1 + (i % 8)}`,
        status: chance(0.93) ? 'active' : 'archived', updated_at: iso(ago(90)),
        variants: ['S', 'M', 'L'].map((size) => ({
          sku: `SKU-${i}-${size}`, option1: size, cost: (int(200, 4000) / 100).toFixed(2), barcode: null,
          inventory_levels: times(2, (n) => ({ location_id: n + 1, available: int(0, 25), incoming: pick([0, 0, 6]) })),
        })),
      })),
    },
    'registry:getSbom': {
      bomFormat: 'CycloneDX', specVersion: '1.5',
      metadata: { timestamp: iso(NOW - DAY), component: { 'bom-ref': 'storefront', type: 'application' } },
      components: times(2100, (i) => ({
        'bom-ref': purl(i), type: 'library', name: `example-lib-${i}`, version: purl(i).split('@')[1], purl: purl(i),
        description: sentence(), scope: chance(0.8) ? 'required' : 'excluded',
        hashes: [{ alg: 'SHA-256', content: hex(64) }],
        ...(chance(0.985) && {
          licenses: [chance(0.03) ? { expression: pick(['MIT OR GPL-3.0-only', 'MIT AND GPL-2.0-only']) } : {
            license: { id: chance(0.02) ? pick(['AGPL-3.0-only', 'SSPL-1.0']) : pick(['MIT', 'ISC', 'Apache-2.0']) },
          }],
        }),
        externalReferences: [
          { type: 'vcs', url: `https://git.example.org/user${i % 90}/example-lib-${i}` },
          { type: 'distribution', url: `https://registry.example.org/example-lib-${i}/-/${hex(8)}.tgz` },
        ],
      })),
      dependencies: [
        { ref: 'storefront', dependsOn: times(60, purl) },
        ...times(2100, (i) => ({
          ref: purl(i), dependsOn: [...new Set(times(int(i < 60 ? 4 : 0, 6), () => purl(int(Math.max(i, 60), 2099))))]
            .filter((ref) => ref !== purl(i)),
        })),
      ],
    },
  };
}

/**
 * Each tool's one result, the same whatever the arguments.
 * @returns {Record<string, unknown>}
 */
export function cannedResults() {
  return { ...smallResults(), ...mediumResults(), ...largeResults() };
}
