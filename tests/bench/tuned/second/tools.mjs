// Seeded tool results for seven agent tasks, keyed by tool name.

/** @param {number} [seed] @returns {Record<string, unknown>} */
export function cannedResults(seed = 20260) {
  /** @type {() => number} */
  const unit = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  /** @type {(low: number, high: number) => number} */
  const int = (low, high) => low + Math.floor(unit() * (high - low + 1));
  /** @type {<T>(list: T[]) => T} */
  const any = list => list[int(0, list.length - 1)];
  /** @type {<T>(length: number, make: (index: number) => T) => T[]} */
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  /** @type {(odds: number, fields: object) => object} */
  const maybe = (odds, fields) => (unit() < odds ? fields : {});
  /** @type {(value: number) => string} */
  const two = value => String(value).padStart(2, '0');
  const places = ['Harbour', 'Old Mill', 'Quarry', 'Orchard', 'Castle', 'Meadow', 'Canal', 'Foundry', 'Abbey', 'Heath'];
  const foods = 'rice lentils tomatoes spinach tofu butter flour onions lemons yogurt oats leeks eggs beans'.split(' ');
  const parts = 'stream parse cache color glob queue yaml retry path schema hash table diff mime'.split(' ');
  const licences = ['MIT', 'MIT', 'MIT', 'MIT', 'MIT', 'ISC', 'ISC', 'Apache-2.0', 'BSD-3-Clause', 'GPL-3.0', null];
  /** @type {(depth: number) => object} */
  const dependency = depth => ({
    name: `${any(parts)}-${any(parts)}`, version: `${int(0, 9)}.${int(0, 20)}.${int(0, 9)}`,
    ...maybe(0.96, { license: unit() < 0.15 ? { type: any(licences), file: 'LICENSE' } : any(licences) }),
    ...maybe(0.1, { dev: true }), ...maybe(0.3, { engines: { node: `>=${int(12, 22)}` } }),
    ...maybe(0.06, { deprecated: 'No longer maintained' }),
    ...maybe(0.4, { repository: any([`example/${any(parts)}`, { type: 'git', directory: `packages/${any(parts)}` }]) }),
    ...(depth < 5 && unit() < 0.5 ? { dependencies: many(int(1, 4), () => dependency(depth + 1)) } : {}),
  });
  const remarks = [
    'Can we move the "launch" banner to Friday?', 'Die Größe stimmt nicht – bitte noch mal prüfen.', 'Thanks! 🎉🙏',
    '明日の会議は十時からです。', 'Ça marche, je m’en occupe après le déjeuner.', 'Макет готов, посмотрите, пожалуйста.',
    'The draft is in D:\\Shared\\Launch\\v2.pdf', '¿Quién revisa el diseño mañana?', 'تم تحديث الملف', 'Looks good 👍',
    '```\n{\n\t"theme": "dark"\n}\n```', '&gt; print &amp; web copy\nAgreed — keep both.', 'Budget is €4 200…',
    'TODO: book the Zürich venue', 'TODO: 更新发布说明', 'Action: send the “final” logo to print &amp; packaging',
  ];
  /** @type {() => string} */
  const mention = () => (unit() < 0.3 ? `<@user${int(1, 24)}> ` : '');
  /** @type {(index: number) => string} */
  const loan = index => [
    `L${10000 + index}`, `user${int(1, 320)}`,
    any([`The ${any(places)} Mystery`, `"${any(places)}, Then and Now"`, `"Cooking ""Real"" ${any(foods)}"`]),
    any([any(places), any(places), ` ${any(places).toUpperCase()} `]), `${two(int(1, 28))}/${two(int(2, 5))}/2026`,
    any(['returned', 'returned', 'Returned', 'on loan', 'On Loan']), any(['$0.10', '$0.25', '$0.50']),
  ].join(',');

  return {
    'deps:tree': { name: 'storefront', dependencies: many(110, () => dependency(0)) },
    'papers:embed': {
      query: many(256, () => Number(((unit() - 0.5) / 4).toFixed(8))),
      papers: many(48, index => ({
        id: `paper-${index}`, title: `Soil survey of ${any(places)}, part ${int(1, 9)}`,
        embedding: many(256, () => Number(((unit() - 0.5) / 4).toFixed(8))),
      })),
    },
    'chat:history': { messages: many(700, index => ({
      ts: 1772400000 + index * 600 + int(0, 599), user: `user${int(1, 24)}`,
      text: many(int(1, 4), () => mention() + any(remarks)).join('\n'),
    })) },
    'recipes:list': many(220, id => ({
      id, title: `${any(places)} ${any(foods)} ${any(['soup', 'bake', 'salad', 'stew'])}`, published: unit() < 0.92,
      prepMinutes: int(1, 6) * 5, cookMinutes: int(0, 12) * 5,
      ingredients: many(int(4, 8), () => ({ name: any(foods), grams: int(1, 50) * 10 })),
      steps: many(int(3, 6), () => `${any(['Stir in', 'Warm', 'Add'])} the ${any(foods)}; wait ${int(2, 20)} minutes.`),
    })),
    'search:upsert': { taskId: 5812, status: 'queued' },
    'transit:trips': many(190, index => ({
      tripId: `T${index}`, route: `${10 + index % 5}`, headsign: places[index % 5], stepFree: unit() < 0.8,
      stops: many(12, at => ({ stop: `Stop ${(index % 5) * 7 + at}`, minute: 330 + index * 5 + at * 3 + int(0, 2) })),
    })),
    'files:read': { content: `loan_id,member,title,branch,due,status,daily_fee\r\n${many(1500, loan).join('\r\n')}` },
    'till:baskets': many(1200, index => ({
      receipt: 70000 + index, store: any(places),
      items: many(int(1, 7), () => `${foods[Math.floor(unit() ** 2 * foods.length)]}-${any([250, 500, 750, 1000])}g`),
    })),
  };
}
