// Canned replies for workloads that played no part in tuning, as `tool name -> result`.

export function cannedResults(seed = 11) {
  const next = bound => (seed = (seed * 48271) % 2147483647) % bound;
  const pick = options => options[next(options.length)];
  const list = (length, item) => Array.from({ length }, (_, index) => item(index));
  const sometimes = (oneIn, members) => (next(oneIn) === 0 ? members() : {});
  const day = () => `2026-0${1 + next(9)}-${10 + next(18)}`;
  const person = () =>
    `${pick(['Ada', 'José', 'Noor', 'Søren', 'Wei', 'Tom'])} ${pick(['Okafor', 'Müller', 'Silva', 'Khan', 'Lee'])}`;

  const deployment = id => ({
    name: `service-${id}`,
    namespace: pick(['shop', 'search', 'billing', 'edge', 'data']),
    ...sometimes(2, () => ({ labels: { team: pick(['red', 'blue', 'green']), ...sometimes(3, () => ({ tier: 'core' })) } })),
    containers: list(1 + next(3), () => ({
      image: `${pick(['api', 'worker', 'proxy'])}:${pick(['latest', '1.4.2', '2.0.1'])}`,
      ...sometimes(2, () => ({ limits: { cpu: 100 * (1 + next(20)), memoryMb: 64 << next(5) } })),
    })),
    status: next(10) ? { ready: next(4), wanted: 3 } : null,
  });
  const quote = index => ({
    symbol: ['ACME', 'BOLT', 'CRUX', 'DYNE', 'ECHO', 'FLUX'][index % 6],
    close: (5000 + next(9000)) / 100,
    weight: next(1e9) / 1e9,
    rate: 1 + next(1e6) / 3e6,
  });
  const phrases = [
    'The parcel arrived late.',
    'Sehr gute Qualität, gerne wieder!',
    'Livraison très rapide.',
    '配送が早くて助かりました。',
    'Не соответствует описанию.',
    'It says "waterproof" but it leaks 😞',
    'Steps:\n1. open\n2. charge',
    'Saved to C:\\Users\\me\\receipt.pdf',
    'Works well, would buy again.',
  ];
  const review = id => ({ id, author: person(), stars: 1 + next(5), text: list(1 + next(4), () => pick(phrases)).join(' ') });
  const contact = id => ({
    id,
    name: person(),
    email: `Person${next(9000)}@Example.org`,
    company: pick(['Initech', 'Globex', 'Hooli', null]),
    address: { city: pick(['Lagos', 'Porto', 'Austin', 'Seoul']), zip: String(10000 + next(89999)) },
    optedIn: next(5) > 0,
  });
  const expense = id =>
    [id, day(), ` ${pick(['travel', 'Meals', 'software', 'Office'])}`, `$${(next(90000) / 100).toFixed(2)}`, pick(['approved', 'approved', 'pending'])].join(',');
  const visit = () => ({ session: next(400), path: `/${pick(['docs', 'blog', 'shop'])}/${next(40)}`, at: 1767225600 + next(86400) });

  return {
    'cluster:deployments': { items: list(500, deployment) },
    'market:quotes': list(1200, quote),
    'reviews:list': list(500, review),
    'crm:contacts': list(800, contact),
    'mailer:import': { accepted: true },
    'files:read': { content: ['id,date,category,amount,state', ...list(1000, expense)].join('\r\n') },
    'analytics:visits': list(2000, visit),
  };
}
