// Seeded results for the tools that the seven blind workloads call, keyed by tool name.

const PLACES = ['Lisbon', 'Oslo', 'Nairobi', 'Osaka', 'Denver', 'Quito', 'Perth', 'Tallinn', 'Leeds', 'Pune'];
const GOODS = ['Desk Lamp', 'Kettle', 'Backpack', 'Monitor Arm', 'Water Bottle', 'Keyboard', 'Rain Jacket', 'Tent'];
const WORDS = 'cache retry export login upload invoice search timeout session webhook billing layout sync'.split(' ');
const PHRASES = [
  'The app says "payment failed" but my card was charged.', 'Thanks for the quick reply 👍', 'Still waiting… any news?',
  'Could not open C:\\Users\\user12\\Downloads\\invoice.pdf', 'Log:\n\t{"error":"timeout","retry":false}',
  'I’d like a refund — the parcel never arrived 😞', 'Bitte um Rückerstattung, die Größe stimmt nicht.',
  'Colis abîmé à la livraison, je demande un remboursement de 49 €.', '¿Cuándo llegará mi pedido a Málaga?',
  '商品が届きません。返金をお願いします。', 'Не могу войти в аккаунт после обновления.', 'Cc user7@example.com',
];

/** @type {(seed?: number) => Record<string, unknown>} */
export function cannedResults(seed = 2718) {
  /** @type {() => number} */
  const unit = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  /** @type {(low: number, high: number) => number} */
  const int = (low, high) => low + Math.floor(unit() * (high - low + 1));
  /** @type {<T>(items: T[]) => T} */
  const oneOf = items => items[int(0, items.length - 1)];
  /** @type {<T>(length: number, make: (index: number) => T) => T[]} */
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  /** @type {(low: number, high: number) => string} */
  const words = (low, high) => many(int(low, high), () => oneOf(WORDS)).join(' ');
  /** @type {(hours: number) => string} */
  const stamp = hours => new Date(Date.UTC(2026, 0, 1) + Math.round(hours * 3600) * 1000).toISOString();

  const pulls = many(250, i => ({
    number: 4100 + i, title: `${oneOf(['Fix', 'Add', 'Refactor'])} ${words(2, 6)}`,
    author: unit() < 0.05 ? null : { login: `user${int(1, 30)}` },
    ...(unit() < 0.15 && { draft: true }),
    ...(unit() < 0.6 && { labels: many(int(1, 3), () => ({ name: oneOf(WORDS) })) }),
    ...(unit() < 0.75 && { reviews: many(int(1, 3), () => ({
      user: { login: `user${int(1, 30)}` }, state: oneOf(['APPROVED', 'APPROVED', 'COMMENTED', 'CHANGES_REQUESTED']),
      ...(unit() < 0.4 && { comments: many(int(1, 3), () => ({ body: words(3, 9), resolved: unit() < 0.7 })) }),
    })) }),
    ci: unit() < 0.1 ? null : { checks: ['lint', 'unit', 'build', 'e2e'].slice(0, int(1, 4)).map(name =>
      unit() < 0.12 ? { name, status: 'failed', error: { message: words(2, 5) } } : { name, status: 'passed' }) },
  }));
  const series = many(6, i => {
    let price = 20 + unit() * 300;
    return { symbol: `FUND${i + 1}`, bars: many(252, day => {
      const open = price;
      price *= 1 + (unit() - 0.49) * (0.02 + i * 0.01);
      return { date: stamp(24 * (day + 2 * Math.floor((day + 3) / 5))).slice(0, 10), open: Number(open.toFixed(2)),
        close: Number(price.toFixed(2)), adjClose: price * 0.9871, volume: int(1e4, 9e6) };
    }) };
  });
  const tickets = many(350, i => ({
    id: `T-${7000 + i}`, requester: `user${int(1, 900)}`, subject: words(2, 4),
    body: many(int(2, 7), () => oneOf(PHRASES) + oneOf([' ', '\n', '\r\n\r\n', '\n> '])).join(''),
  }));
  const items = many(800, i => ({
    sku: `sku-${10000 + i}`, name: `${oneOf(PLACES)} ${oneOf(GOODS)}`, costCents: int(300, 24000),
    category: oneOf(['home', 'office', 'outdoor']), stock: Math.max(0, int(-40, 300)), discontinued: unit() < 0.06,
    colors: ['black', 'sand', 'teal'].slice(int(0, 2)),
  }));
  const instances = many(550, i => ({
    id: `vm-${(0xa1000 + i * 37).toString(16)}`, site: oneOf(PLACES), launchedAt: stamp(unit() * 4000),
    state: oneOf(['running', 'running', 'running', 'stopped']), spec: { cpus: 2 ** int(0, 5), ramGb: 2 ** int(1, 7) },
    disks: many(int(1, 3), () => ({ sizeGb: 50 * int(1, 20), encrypted: unit() < 0.9 })),
    tags: { env: oneOf(['prod', 'staging', 'dev']), service: oneOf(WORDS), owner: `user${int(1, 40)}` },
  }));
  const expenses = many(1500, i => [
    `E${20000 + i}`, stamp(i * 2.8).slice(0, 10), `user${int(1, 80)}`, oneOf(['Travel', 'travel ', 'Meals', 'Office']),
    oneOf([`${oneOf(PLACES)} Rail`, `"Harbour Hotel, ${oneOf(PLACES)}"`, '"The ""Corner"" Cafe"', 'Paper Depot']),
    `$${(int(200, 90000) / 100).toFixed(2)}`, oneOf(['approved', 'approved', 'approved', 'rejected']),
  ].join(','));
  const views = many(1500, () => ({
    session: `s${int(1, 320)}`, path: `/docs/${WORDS[Math.floor(unit() ** 2 * WORDS.length)]}`, at: stamp(unit() * 3),
  }));
  return {
    'repo:listPulls': { pulls }, 'market:history': { series }, 'support:listTickets': { tickets },
    'supplier:catalog': { items }, 'store:bulkUpsert': { jobId: 'job-481', status: 'queued' },
    'cloud:listInstances': { instances }, 'analytics:pageViews': { views },
    'files:read': { content: `id,date,employee,category,merchant,amount,status\n${expenses.join('\n')}\n` },
  };
}
