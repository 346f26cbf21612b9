import { DAY, HOUR, MINUTE, NOW, iso, seeded, times } from './seeded.mjs';

/** @returns {Record<string, unknown>} */
export function largeResults() {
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
