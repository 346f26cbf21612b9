// Canned tool results for the jobs in this folder. All data is generated from fixed seeds.

const MINUTE = 60000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
const NOW = Date.UTC(2025, 5, 30, 12);
const iso = ms => new Date(ms).toISOString().replace('.000Z', 'Z');
const day = ms => iso(ms).slice(0, 10);
const times = (n, f) => Array.from({ length: n }, (_, i) => f(i));
const cap = s => s[0].toUpperCase() + s.slice(1);
const slug = s => s.toLowerCase().replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
const csv = rows => rows.map(row => row.map(v => /[",\n]/.test(v ?? '') ? `"${v.replaceAll('"', '""')}"` : v ?? '').join(',')).join('\n') + '\n';

const SUBJECTS = ['the dashboard', 'our team', 'the nightly job', 'this account', 'the new workflow', 'the mobile app', 'each region', 'the previous version', 'the admin page'];
const VERBS = ['updates', 'still shows', 'depends on', 'ignores', 'should include', 'replaces', 'does not load', 'keeps', 'checks'];
const OBJECTS = ['the monthly report', 'saved filters', 'the default settings', 'older records', 'the approval step', 'shared folders', 'the delivery address', 'pending changes'];
const TAILS = ['', '', '', ' after a restart', ' since last week', ' for some users', ' in staging', ' when the list is empty', ' unless it is archived'];
const ASIDES = ['Merci d’avance pour votre réponse.', 'Bitte zeitnah prüfen.', 'ご確認をお願いします。', 'Thanks 🙏', 'See “Settings → Advanced”.', '¿Hay alguna actualización?'];

function random(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 4294967296;
  };
  const r = {
    int: (lo, hi) => lo + Math.floor(next() * (hi - lo + 1)),
    num: (lo, hi, digits = 2) => Number((lo + next() * (hi - lo)).toFixed(digits)),
    chance: p => next() < p,
    pick: list => list[Math.floor(next() * list.length)],
    skewed: list => list[Math.floor(next() * next() * list.length)],
    some: (list, n) => [...new Set(times(n, () => r.pick(list)))],
    hex: n => times(n, () => r.int(0, 15).toString(16)).join(''),
    user: (n = 60) => `user-${100 + r.int(1, n)}`,
    ago: days => NOW - r.int(60, days * 86400) * 1000,
    clause: () => `${r.pick(SUBJECTS)} ${r.pick(VERBS)} ${r.pick(OBJECTS)}${r.pick(TAILS)}`,
    text: n => times(n, () => r.chance(0.04) ? r.pick(ASIDES) : `${cap(r.clause())}.`).join(' '),
  };
  return r;
}

function company(i) {
  const first = ['Northwind', 'Blue Harbor', 'Granite', 'Zürich', 'Meadow', 'Orbit', 'Málaga', 'Cedar', 'Lantern', 'Summit', 'Québec', 'Copper', 'Tidal'];
  const second = ['Logistics', 'Labs', 'Foods', 'Textiles', 'Energy', 'Media', 'Robotics', 'Health', 'Print', 'Systems', 'Travel', 'Packaging', 'Optics', 'Marine'];
  return `${first[i % first.length]} ${second[i % second.length]}`;
}

function calendar(r) {
  const monday = Date.UTC(2025, 6, 7);
  const members = [['Europe/Berlin', 120], ['Europe/London', 60], ['America/Sao_Paulo', -180], ['Europe/Helsinki', 180]].map(([timeZone, utcOffsetMinutes], i) => ({
    id: `user-${201 + i}`, email: `user-${201 + i}@corp.example`, role: ['lead', 'designer', 'engineer', 'analyst'][i], optional: i === 3,
    timeZone, utcOffsetMinutes, workingHours: { start: r.pick(['08:30', '09:00']), end: r.pick(['17:00', '18:00']) }, status: i === 2 ? 'Home office ☕' : null,
  }));
  return {
    'calendar:list-attendees': { team: 'checkout', members },
    'calendar:get-freebusy': {
      kind: 'calendar#freeBusy', timeMin: iso(monday), timeMax: iso(monday + 5 * DAY),
      calendars: Object.fromEntries(members.map(m => [m.email, { errors: null, busy: times(10, i => {
        const start = monday + (i >> 1) * DAY + (i % 2 ? r.int(26, 31) : r.int(17, 22)) * 30 * MINUTE;
        return { start: iso(start), end: iso(start + r.int(1, 3) * 30 * MINUTE), status: r.chance(0.2) ? 'tentative' : 'busy' };
      }) }])),
    },
  };
}

function dns(r) {
  const records = [];
  const add = (name, type, content) => records.push({ id: r.hex(16), name, type, content, ttl: r.pick([300, 3600]), proxied: false, comment: r.chance(0.15) ? 'Migrated – do not remove' : null, modified_on: iso(r.ago(500)) });
  const domains = ['shop.example', 'news.example', 'support.example', 'legacy.example'];
  domains.forEach((d, i) => {
    add(d, 'A', `192.0.2.${r.int(1, 250)}`);
    if (i !== 3) add(d, 'MX', `10 mx.mail.example`);
    add(d, 'TXT', `"v=spf1 include:_spf.mail.example ${i % 2 ? '' : 'include:send.relay.example '}${['-all', '~all', '~all', '+all'][i]}"`);
    if (i === 2) add(d, 'TXT', '"v=spf1 ip4:198.51.100.0/24 ~all"');
    if (i !== 3) add(`_dmarc.${d}`, 'TXT', `"v=DMARC1; p=${['reject', 'none', 'quarantine'][i]}; ${i === 2 ? 'pct=25' : `rua=mailto:dmarc@${d}`}"`);
    if (i < 3) add(`s1._domainkey.${d}`, 'CNAME', `s1.${r.hex(6)}.relay.example`);
    if (i === 0) add(`s2._domainkey.${d}`, 'CNAME', `s2.${r.hex(6)}.relay.example`);
  });
  return {
    'dns:list-records': { success: true, errors: [], result: records },
    'mailer:list-domains': { domains: domains.map(domain => ({ id: r.int(1000, 9999), domain, spfInclude: 'send.relay.example', dkimSelectors: ['s1', 's2'], sentLast30Days: r.int(200, 90000), createdAt: iso(r.ago(900)) })) },
  };
}

function meals(r) {
  const foods = [['rice', 'g', 'Dry goods'], ['red lentils', 'g', 'Dry goods'], ['tomatoes', 'g', 'Produce'], ['onion', 'piece', 'Produce'], ['jalapeño', 'piece', 'Produce'], ['crème fraîche', 'ml', 'Dairy'], ['feta', 'g', 'Dairy'], ['olive oil', 'ml', 'Oils'], ['spinach', 'g', 'Produce'], ['coconut milk', 'ml', 'Tins'], ['eggs', 'piece', 'Dairy'], ['chickpeas', 'g', 'Tins']];
  const recipes = ['Weeknight dal', 'Shakshuka', 'Sautéed greens bowl', 'Baked rice', 'Chickpea stew'].map((title, i) => ({
    id: `rcp_${i + 1}`, title, servings: r.pick([2, 4]), prepMinutes: r.int(15, 50), rating: r.chance(0.7) ? r.num(3, 5, 1) : null, url: `https://recipes.example/${slug(title)}`,
    ingredients: r.some(foods, 7).map(([name, unit, aisle]) => {
      const spoon = name === 'olive oil';
      return { name: r.chance(0.3) ? cap(name) : name, quantity: unit === 'piece' || spoon ? r.int(1, 4) : r.int(2, 10) * 50, unit: spoon ? 'tbsp' : unit, aisle, optional: r.chance(0.1) };
    }),
  }));
  return {
    'meals:get-plan': { weekOf: '2025-07-07', entries: times(6, i => ({ date: day(NOW + (7 + i) * DAY), meal: 'dinner', recipeId: i === 4 ? null : recipes[i % 5 || (i ? 4 : 0)].id, servings: r.int(2, 6), note: i === 4 ? 'Eating out' : null })) },
    'meals:get-recipes': { recipes },
    'pantry:list-items': { items: r.some(foods, 10).map(([name, unit]) => ({ id: r.hex(8), name, quantity: unit === 'piece' ? r.int(1, 6) : r.num(0.1, 1, 1), unit: { g: 'kg', ml: 'l' }[unit] ?? unit, expiresOn: r.chance(0.7) ? day(NOW + r.int(2, 25) * DAY) : null })) },
  };
}

function trip(r) {
  const members = times(5, i => `user-${301 + i}`);
  return {
    'trip:list-expenses': { group: { id: 'grp_77', name: 'Øresund weekend', currency: 'EUR', members }, expenses: times(17, i => {
      const currency = r.pick(['EUR', 'DKK', 'SEK']);
      const category = r.pick(['food', 'transport', 'lodging', 'activities']);
      return { id: `exp_${r.hex(6)}`, description: { food: 'Smørrebrød lunch', transport: 'Train to Malmö', lodging: 'Hostel', activities: 'Museum tickets' }[category], category, amount: (r.num(15, 220) * (currency === 'EUR' ? 1 : 8)).toFixed(2), currency, paidBy: r.pick(members), splitBetween: r.chance(0.6) ? null : r.some(members, 4), createdAt: iso(NOW - 4 * DAY + i * 4 * HOUR), deletedAt: i === 6 ? iso(NOW - DAY) : null };
    }) },
    'fx:get-rates': { base: 'EUR', date: day(NOW), rates: { DKK: 7.4609, SEK: 11.1465, NOK: 11.8345, USD: 1.172, GBP: 0.8555 } },
  };
}

function rollout(r) {
  const pods = times(5, i => {
    const fresh = i > 1, oom = i === 2 || i === 3;
    return {
      metadata: { name: `billing-api-${fresh ? '7c9f4' : '5d8b6'}-${r.hex(5)}`, namespace: 'prod', labels: { app: 'billing-api' }, creationTimestamp: iso(fresh ? NOW - 25 * MINUTE : r.ago(9)) },
      spec: { nodeName: i === 4 ? null : `node-${r.int(1, 6)}`, containers: [{ name: 'api', image: `registry.example/billing-api:${fresh ? '2.15.0' : '2.14.3'}`, resources: { limits: { cpu: '500m', memory: fresh ? '256Mi' : '512Mi' } } }] },
      status: i === 4 ? { phase: 'Pending' } : { phase: 'Running', containerStatuses: [{ name: 'api', ready: !oom, restartCount: oom ? r.int(4, 9) : 0, state: oom ? { waiting: { reason: 'CrashLoopBackOff' } } : { running: { startedAt: iso(r.ago(3)) } }, lastState: oom ? { terminated: { reason: 'OOMKilled', exitCode: 137 } } : {} }] },
    };
  });
  const lines = ['INFO starting billing-api 2.15.0', 'INFO connected to database pool=20', 'WARN config key TAX_CACHE_MAX not set, cache is unbounded', ...times(7, i => `INFO warming tax cache… batch=${i + 1} heap=${90 + i * 24}MB`), 'WARN heap usage above 90% of limit', 'ERROR health check timed out after 1000ms'];
  return {
    'k8s:list-pods': { kind: 'PodList', items: pods },
    'k8s:list-events': { items: times(8, i => {
      const [type, reason, message] = i === 7 ? ['Warning', 'FailedScheduling', '0/6 nodes are available: 6 Insufficient cpu.'] : [['Normal', 'Pulled', 'Container image already present on machine'], ['Warning', 'BackOff', 'Back-off restarting failed container api'], ['Warning', 'Unhealthy', 'Readiness probe failed: context deadline exceeded']][i % 3];
      return { type, reason, message, count: r.int(1, 14), involvedObject: { kind: 'Pod', name: pods[i === 7 ? 4 : 2 + i % 2].metadata.name }, lastTimestamp: iso(NOW - r.int(1, 20) * MINUTE) };
    }) },
    'k8s:get-logs': { container: 'api', truncated: false, log: lines.map((l, i) => `${iso(NOW - 5 * MINUTE + i * 1370)} ${l}`).join('\n') },
  };
}

function banking(r) {
  const invoices = times(235, i => {
    const c = r.int(0, 44), issued = r.ago(80);
    const lines = times(r.int(1, 3), () => ({ description: r.pick(['Consulting, per day', 'Annual licence', 'Support – premium', 'On-site training', 'Hosting']), quantity: r.int(1, 8), unitAmount: r.num(40, 900), accountCode: r.pick(['4000', '4010', '4200']), taxRate: 0.19 }));
    return { id: r.hex(20), number: `INV-${20400 + i}`, status: r.chance(0.04) ? 'VOIDED' : 'AUTHORISED', contact: { id: `con_${c}`, name: company(c), email: `accounts@${slug(company(c))}.example` }, issuedAt: iso(issued), dueDate: day(issued + 30 * DAY), currency: 'EUR', lines, total: Number((lines.reduce((s, l) => s + l.quantity * l.unitAmount, 0) * 1.19).toFixed(2)), purchaseOrder: r.chance(0.3) ? `PO-${r.int(1000, 9999)}` : null, url: `https://books.example/invoices/${20400 + i}`, note: r.chance(0.3) ? r.text(1) : null };
  });
  const rows = [];
  const add = (party, reference, amount, ms) => rows.push([day(ms), `TX${r.hex(12).toUpperCase()}`, amount < 0 ? 'DEBIT' : 'CREDIT', party, reference, amount.toFixed(2), 'EUR']);
  for (const inv of invoices) {
    if (r.chance(0.18)) continue;
    const n = inv.number.slice(4), when = Math.min(NOW, Date.parse(inv.issuedAt) + r.int(2, 35) * DAY);
    const reference = r.pick([inv.number, `Payment inv ${n}, thank you`, `INV${n}`, `Rechnung INV-${n} Überweisung`, 'Payment "as agreed"']);
    for (let k = r.chance(0.03) ? 2 : 1; k > 0; k--) add(`${inv.contact.name.toUpperCase()}${r.pick(['', ' GMBH', ', LTD'])}`, reference, r.chance(0.1) ? inv.total * 0.5 : inv.total, when);
  }
  times(260, () => add(company(r.int(50, 120)), r.pick(['Card purchase', 'Direct debit, monthly', 'Supplier payment', 'Fees']), r.chance(0.03) ? r.num(10, 400) : -r.num(5, 3000), r.ago(80)));
  rows.sort((a, b) => a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0);
  return {
    'books:list-invoices': { invoices, page: 1, pageCount: 1 },
    'bank:export-statement': { filename: 'statement-2025-q2.csv', mimeType: 'text/csv', content: csv([['Date', 'Transaction ID', 'Type', 'Counterparty', 'Reference', 'Amount', 'Currency'], ...rows]) },
  };
}

function helpdesk(r) {
  const subjects = ['Charged twice on the last invoice', 'Cannot log in with SSO', 'Export fails with error 500', 'How do I add a teammate?', 'Refund request', 'Password reset mail never arrives', 'Webhook deliveries delayed', 'Production is down', 'Problème d’affichage', 'API rate limit question', 'App crashes on start'];
  const agents = times(9, i => ({ id: `agent-${i + 1}`, active: i !== 4, skills: [['billing', 'access', 'bug', 'integration'][i % 4], 'general'], capacity: r.int(12, 20), timeZone: r.pick(['Europe/Lisbon', 'Asia/Tokyo', 'America/Chicago']), lastLoginAt: iso(r.ago(4)) }));
  return {
    'helpdesk:list-agents': { agents },
    'helpdesk:list-organizations': { organizations: times(40, i => ({ id: 7000 + i, name: company(i), plan: r.pick(['free', 'team', 'team', 'enterprise']), seats: r.int(2, 900), domains: [`${slug(company(i))}.example`], createdAt: iso(r.ago(1200)) })) },
    'helpdesk:search-tickets': { nextPage: null, tickets: times(135, i => {
      const created = r.ago(5), requester = r.user(400), subject = r.pick(subjects), assigneeId = r.chance(0.55) ? r.pick(agents).id : null, n = r.int(1, 4);
      return { id: 58000 + i, url: `https://help.example/api/v2/tickets/${58000 + i}`, subject, description: `Hello,\n\n${subject}. ${r.text(r.int(1, 4))}${r.chance(0.08) ? ' This is urgent, otherwise we will cancel.' : ''}`, status: r.pick(['new', 'open', 'open', 'pending']), priority: r.pick([null, 'low', 'normal', 'normal', 'high']), requester, assigneeId, organizationId: r.chance(0.9) ? 7000 + r.int(0, 39) : null, via: { channel: r.pick(['email', 'web', 'chat']) }, tags: r.some(['trial', 'emea', 'apac', 'mobile', 'renewal'], r.int(0, 3)), satisfaction: null, createdAt: iso(created),
        comments: times(n, k => { const staff = k > 0 && r.chance(0.55); return { id: r.int(1e8, 9e8), author: staff ? assigneeId ?? 'agent-1' : requester, role: staff ? 'agent' : 'customer', public: !staff || r.chance(0.8), body: r.text(r.int(1, 3)), createdAt: iso(created + Math.floor((NOW - created) / 1000 * k / n) * 1000) }; }) };
    }) },
  };
}

function releases(r) {
  const pulls = times(150, i => {
    const type = r.skewed(['fix', 'feat', 'chore', 'docs', 'perf', 'refactor', 'test']), bot = r.chance(0.12), breaking = !bot && r.chance(0.05), login = bot ? 'deps-updater[bot]' : r.user(22), number = 3100 + i, merged = r.ago(34);
    const what = `${r.pick(['handle', 'support', 'validate', 'cache', 'simplify'])} ${r.pick(OBJECTS)}${r.pick(TAILS)}`;
    return { id: r.int(1e9, 2e9), number, state: 'closed', html_url: `https://git.example/acme/app/pull/${number}`,
      title: bot ? `chore(deps): bump lib-${r.hex(3)} to ${r.int(1, 9)}.${r.int(0, 20)}.0` : r.chance(0.08) ? cap(what) : `${type}${r.chance(0.75) ? `(${r.pick(['api', 'ui', 'auth', 'sync', 'cli'])})` : ''}${breaking ? '!' : ''}: ${what}`,
      body: r.chance(0.06) ? null : `## Summary\n\n${r.text(r.int(2, 5))}\n\n${r.chance(0.5) ? `${r.pick(['Fixes', 'Closes', 'resolves'])} #${r.int(2000, 2999)}\n\n` : ''}${breaking ? `BREAKING CHANGE: ${r.text(1)}\n\n` : ''}## Checklist\n\n- [x] Tests added\n- [${r.pick([' ', 'x'])}] Docs updated\n`,
      user: { login, type: bot ? 'Bot' : 'User', avatar_url: `https://avatars.example/u/${r.int(1000, 99999)}?v=4` }, author_association: r.chance(0.06) ? 'FIRST_TIME_CONTRIBUTOR' : 'MEMBER',
      labels: r.some(['size/S', 'size/M', 'size/L', 'needs-qa', 'backport', 'reviewed', 'frontend', 'backend', 'skip-changelog'], r.int(0, 2)).map(name => ({ name, color: r.hex(6), description: null })),
      head: { ref: `${type}/${slug(what).slice(0, 28)}`, sha: r.hex(40) }, base: { ref: 'main', sha: r.hex(40) }, milestone: null, draft: false, created_at: iso(merged - r.int(1, 200) * HOUR), merged_at: r.chance(0.9) ? iso(merged) : null, merge_commit_sha: r.hex(40), additions: r.int(1, 700), deletions: r.int(0, 300), requested_reviewers: times(r.int(0, 2), () => ({ login: r.user(22) })), diff_url: `https://git.example/acme/app/pull/${number}.diff`, comments_url: `https://git.example/api/repos/acme/app/issues/${number}/comments` };
  });
  return {
    'repo:get-latest-release': { id: 88231, tag_name: 'v4.7.2', name: 'v4.7.2', prerelease: false, published_at: iso(NOW - 27 * DAY), body: r.text(8), html_url: 'https://git.example/acme/app/releases/v4.7.2' },
    'repo:list-pulls': pulls,
  };
}

function dependencies(r) {
  const names = ['fast', 'tiny', 'safe', 'deep', 'micro', 'async', 'stream', 'json', 'http', 'yaml', 'color', 'path', 'text', 'date'].flatMap(a => ['parse', 'merge', 'utils', 'cache', 'queue', 'format', 'loader', 'proxy', 'glob', 'schema', 'router', 'logger', 'codec', 'retry', 'walk', 'diff', 'pool', 'types', 'watch', 'map'].map(b => `${a}-${b}`));
  const packages = names.map((name, i) => {
    const version = `${r.int(1, 6)}.${r.int(0, 14)}.${r.int(0, 9)}`, later = names.slice(i + 1);
    return { name, version, license: r.skewed(['MIT', 'MIT', 'ISC', 'Apache-2.0', 'BSD-3-Clause', null]), resolved: `https://registry.example/${name}/-/${name}-${version}.tgz`, integrity: `sha256-${r.hex(64)}`, engines: r.chance(0.5) ? { node: '>=18' } : null, dependencies: Object.fromEntries(r.some(later, later.length ? r.int(0, 5) : 0).map(d => [d, '*'])) };
  });
  for (const p of packages) for (const d in p.dependencies) p.dependencies[d] = `^${packages[names.indexOf(d)].version}`;
  const direct = (from, to) => Object.fromEntries(packages.slice(from, to).map(p => [p.name, `^${p.version}`]));
  return {
    'deps:get-lockfile': { project: 'storefront', root: { dependencies: direct(0, 16), devDependencies: direct(16, 50) }, packages },
    'deps:list-advisories': { advisories: times(85, () => {
      const p = r.pick(packages), major = Number(p.version[0]) + r.pick([-1, 0, 0, 0, 1]), fixed = `${major}.${r.int(1, 16)}.${r.int(0, 5)}`, id = `ADV-2025-${r.hex(6)}`, score = r.num(2, 10, 1);
      return { id, package: { ecosystem: 'npm', name: p.name }, summary: `${r.pick(['Prototype pollution', 'Denial of service', 'Path traversal', 'Information exposure'])} in ${p.name}`, details: `### Impact\n${r.text(3)}\n\n### Workarounds\n${r.text(1)}`, severity: score >= 9 ? 'critical' : score >= 7 ? 'high' : score >= 4 ? 'moderate' : 'low', cvss: { score, version: '3.1' }, vulnerableRange: r.chance(0.5) ? `<${fixed}` : `>=${major}.0.0, <${fixed}`, patchedVersion: r.chance(0.9) ? fixed : null, references: [`https://advisories.example/${id}`], publishedAt: iso(r.ago(400)), withdrawnAt: r.chance(0.05) ? iso(r.ago(10)) : null };
    }) },
  };
}

function crm(r) {
  const accounts = times(240, i => {
    const c = i < 175 ? i : r.int(0, 174), base = company(c), host = `${slug(base)}.example`, phone = `${200 + c} 555 01${String(c % 100).padStart(2, '0')}`;
    return { id: `acc_${10000 + i}`, archived: false, createdAt: iso(r.ago(1400) - 200 * DAY), updatedAt: iso(r.ago(200)), url: `https://crm.example/accounts/${10000 + i}`,
      properties: { name: `${r.chance(0.15) ? base.toUpperCase() : r.chance(0.3) ? base.normalize('NFD').replace(/[\u0300-\u036f]/g, '') : base}${r.pick(['', '', ' Inc.', ', LLC', ' GmbH', ' Ltd '])}`, website: r.chance(0.8) ? r.pick([`https://www.${host}/`, host, `http://${host}/en/about`]) : null, phone: r.chance(0.7) ? r.pick([`+1 ${phone}`, phone.replaceAll(' ', '-')]) : null, industry: r.chance(0.7) ? base.split(' ').pop().toUpperCase() : null, employees: r.chance(0.6) ? r.int(5, 4000) : null, city: r.pick(['Montréal', 'Austin', 'São Paulo', 'Leeds', 'Kraków', null]), owner: r.user(8), lifecycleStage: r.pick(['lead', 'opportunity', 'customer']), source: r.pick(['IMPORT', 'WEB_FORM', 'MANUAL']), description: r.chance(0.6) ? r.text(2) : null } };
  });
  return {
    'crm:list-accounts': { results: accounts, paging: null },
    'crm:list-deals': { paging: null, results: times(190, i => ({ id: `deal_${5000 + i}`, accountId: r.pick(accounts).id, name: r.pick(['Renewal', 'Expansion – EMEA', 'Pilot', 'New business']), stage: r.pick(['discovery', 'proposal', 'won', 'lost']), amount: r.chance(0.9) ? String(r.int(10, 900) * 100) : null, currency: 'USD', owner: r.user(8), closeDate: iso(r.ago(200) + 90 * DAY), nextStep: r.chance(0.3) ? r.text(1) : null })) },
  };
}

function translations(r) {
  const words = {
    en: 'save your changes before leaving the page account settings could not be updated please try again'.split(' '),
    de: 'Änderungen speichern bevor Sie die Seite verlassen Kontoeinstellungen konnten nicht geändert werden bitte'.split(' '),
    fr: 'enregistrez vos modifications avant de quitter la page paramètres du compte veuillez réessayer'.split(' '),
    ja: '変更を 保存 して ください ページ アカウント 設定を 更新 できません もう一度'.split(' '),
    pl: 'zapisz zmiany przed opuszczeniem strony ustawień konta nie udało się spróbuj ponownie'.split(' '),
  };
  const catalogs = Object.fromEntries(Object.keys(words).map(l => [l, {}]));
  for (const area of ['account', 'billing', 'checkout', 'search', 'orders', 'admin', 'onboarding', 'reports']) for (const view of ['list', 'detail', 'form', 'dialog', 'empty', 'errors', 'banner', 'menu']) for (const key of ['title', 'subtitle', 'hint', 'confirmButton', 'cancelButton', 'tooltip', 'success', 'failure', 'legacyLabel']) {
    const length = key.endsWith('Button') ? r.int(1, 3) : r.int(2, 9), vars = key.endsWith('Button') ? [] : r.some(['{count}', '{name}', '{date}', '{amount}'], r.pick([0, 0, 1, 2]));
    let english;
    for (const locale in words) {
      const source = locale === 'en';
      if (key === 'legacyLabel' ? source || r.chance(0.93) : !source && r.chance(locale === 'pl' ? 0.12 : 0.03)) continue;
      const parts = times(length, () => r.pick(words[locale]));
      for (const v of vars) if (source || r.chance(0.97)) parts.splice(r.int(0, parts.length), 0, !source && r.chance(0.02) ? '{nom}' : v);
      let value = cap(parts.join(locale === 'ja' ? '' : ' '));
      if (source) english = value;
      else if (english && r.chance(0.03)) value = r.pick([english, english, '']);
      ((catalogs[locale][area] ??= {})[view] ??= {})[key] = value;
    }
  }
  return {
    'i18n:get-project': { id: 'prj_web', name: 'Web app', sourceLocale: 'en', locales: Object.keys(words).map(code => ({ code, enabled: true, reviewer: r.chance(0.8) ? r.user() : null, lastSyncedAt: iso(r.ago(20)) })) },
    'i18n:export-catalogs': { format: 'nested-json', exportedAt: iso(NOW), catalogs },
  };
}

function wiki(r) {
  const headings = ['Overview', 'Getting started', 'Configuration', 'Known issues', 'Roll back', 'Who to ask', 'FAQ & tips'];
  const stubs = ['engineering', 'support', 'finance', 'people', 'security', 'design', 'sales'].flatMap(space => ['Index', 'Onboarding', 'On-call guide', 'Tooling', 'Glossary', 'Quarterly goals', 'Access requests', 'Templates', 'Meeting notes', 'Vendors', 'Checklists', 'Decisions', 'Team charter', 'Training'].map(title => ({ space, title, path: `/${space}/${slug(title)}`, sections: r.some(headings, 6) })));
  const link = from => {
    if (r.chance(0.2)) return `[reference](https://docs.example/${r.hex(6)})`;
    const to = r.skewed(stubs), path = to.space === from.space ? `./${slug(to.title)}` : r.chance(0.3) ? `..${to.path}` : to.path;
    return `[${to.title}](${path}${r.chance(0.04) ? '-old' : ''}${r.chance(0.3) ? `#${slug(r.pick(r.chance(0.8) ? to.sections : headings))}` : ''})`;
  };
  return {
    'wiki:export-pages': { total: stubs.length, pages: stubs.map(p => ({ id: r.hex(12), path: p.path, title: p.title, space: p.space, owner: r.chance(0.9) ? r.user(14) : null, archived: r.chance(0.05), version: r.int(1, 40), updatedAt: iso(r.ago(700)), url: `https://wiki.example${p.path}`,
      markdown: `# ${p.title}\n\n` + p.sections.map(h => `## ${h}\n\n${r.text(r.int(2, 5))} See ${link(p)}.\n\n${r.chance(0.4) ? times(3, () => `- ${r.text(1)}\n`).join('') + '\n' : ''}${r.chance(0.12) ? '```sh\n# run from the repository root\nmake setup ENV=staging\n```\n\n' : ''}`).join('') })) },
    'wiki:get-page-views': { period: '90d', rows: stubs.map(p => ({ path: p.path, views: r.chance(0.2) ? r.int(0, 5) : r.int(6, 2500), avgSeconds: r.num(5, 240, 1) })) },
  };
}

function gateway(r) {
  const start = NOW - 2 * HOUR, count = 8200;
  const routes = [['GET', 'catalog', () => `/v1/products/${r.int(1000, 9999)}`], ['GET', 'search', () => `/v1/search?q=${r.pick(['lamp', 'caf%C3%A9', 'desk+chair'])}&page=${r.int(1, 4)}`], ['GET', 'cart', () => `/v1/carts/${r.hex(12)}`], ['POST', 'cart', () => `/v1/carts/${r.hex(12)}/items`], ['POST', 'payments', () => '/v1/checkout'], ['GET', 'orders', () => `/v1/orders/${r.int(100000, 999999)}`], ['POST', 'payments', () => `/v1/orders/${r.int(100000, 999999)}/refund`], ['GET', 'gateway', () => '/healthz']];
  const lines = times(count, i => {
    const t = start + Math.floor(i * 2 * HOUR / count) + r.int(0, 800), stamp = new Date(t).toISOString();
    if (r.chance(0.01)) return `${stamp} INFO [gw-${r.int(1, 4)}] upstream list refreshed ✓`;
    const [method, upstream, path] = r.skewed(routes), incident = upstream === 'payments' && t > start + 52 * MINUTE && t < start + 84 * MINUTE;
    const status = r.chance(incident ? 0.6 : 0.006) ? r.pick([500, 502, 504]) : r.chance(0.05) ? r.pick([401, 404, 429]) : 200;
    const error = status >= 500 ? ` error="${{ 500: `connection pool exhausted (${r.int(20, 64)} waiting)`, 502: `connection reset by 192.0.2.${r.int(1, 40)}:8080`, 504: `upstream timed out after ${r.int(5000, 5050)}ms` }[status]}"` : '';
    return `${stamp} ${status >= 500 ? 'ERROR' : status >= 400 ? 'WARN' : 'INFO'} [gw-${r.int(1, 4)}] method=${method} path=${path()} status=${status} duration_ms=${status === 504 ? r.int(5000, 5060) : r.int(4, r.chance(incident ? 0.8 : 0.05) ? 2400 : 220)} upstream=${upstream} user=${r.chance(0.8) ? r.user(800) : '-'} request_id=${r.hex(16)} ua="${r.pick(['ShopApp/5.2 (iOS 18.5)', 'Mozilla/5.0 (X11; Linux x86_64)', 'ShopApp/5.1 (Android 15)'])}"${error}`;
  });
  return {
    'logs:download': { source: 'api-gateway', from: iso(start), to: iso(NOW), truncated: false, text: lines.join('\n') + '\n' },
    'deploys:list': { deploys: [['search', -95], ['catalog', 12], ['payments', 51], ['cart', 70], ['payments', 84]].map(([service, m], i) => ({ id: `dep_${r.hex(8)}`, service, sha: r.hex(40), kind: i === 4 ? 'rollback' : 'release', actor: r.user(), finishedAt: iso(start + m * MINUTE), message: r.text(1), url: `https://deploy.example/runs/${910 + i}` })) },
  };
}

function warehouse(r) {
  const suppliers = times(24, i => ({ id: `sup_${i + 1}`, name: company(i * 3), leadTimeDays: r.int(5, 35), minimumOrder: r.pick([250, 500, 1500]), currency: 'EUR', contact: { email: `orders@${slug(company(i * 3))}.example`, phone: null }, terms: r.pick(['NET30', 'NET60', 'PREPAID']) }));
  const products = times(800, i => ({ sku: `SKU-${10000 + i}`, title: `${r.pick(['Oak', 'Linen', 'Steel', 'Café', 'Bouclé', 'Glass'])} ${r.pick(['lamp', 'tray', 'cushion', 'shelf', 'mug', 'vase'])} – ${r.pick(['S', 'M', 'L'])}`, status: r.chance(0.06) ? 'discontinued' : 'active', supplierId: r.pick(suppliers).id, unitCost: r.num(2, 70), casePack: r.pick([1, 6, 12, 24]), barcode: String(r.int(4e12, 5e12)), dimensions: { weightGrams: r.int(80, 9000), lengthCm: r.int(5, 90), widthCm: r.int(5, 60) }, imageUrl: r.chance(0.9) ? `https://cdn.example/p/${r.hex(12)}.jpg` : null, updatedAt: iso(r.ago(120)),
    levels: r.some(['AMS', 'LYO', 'POZ'], 3).map(location => ({ location, bin: `${r.pick(['A', 'B', 'C'])}-${r.int(1, 40)}`, onHand: r.int(0, 45), reserved: r.int(0, 4) })) }));
  return {
    'erp:list-suppliers': { suppliers },
    'erp:list-products': { products, total: products.length },
    'erp:list-purchase-orders': { purchaseOrders: times(50, i => { const s = r.pick(suppliers); return { id: `PO-${7000 + i}`, supplierId: s.id, status: r.pick(['sent', 'confirmed', 'confirmed', 'cancelled']), expectedAt: day(NOW + r.int(1, 30) * DAY), lines: r.some(products.filter(p => p.supplierId === s.id), 5).map(p => ({ sku: p.sku, ordered: r.int(1, 4) * 12, received: r.pick([0, 0, 6]) })) }; }) },
    'shop:list-orders': { hasMore: false, orders: times(2300, i => {
      const [city, country] = r.pick([['Köln', 'DE'], ['Lyon', 'FR'], ['Łódź', 'PL'], ['Utrecht', 'NL'], ['Århus', 'DK']]);
      const lineItems = times(r.int(1, 4), () => { const p = r.skewed(products), quantity = r.int(1, 5); return { sku: p.sku, title: p.title, quantity, refundedQuantity: r.chance(0.04) ? 1 : 0, price: (p.unitCost * 2.4).toFixed(2) }; });
      return { id: `ord_${r.hex(12)}`, number: 90000 + i, createdAt: iso(r.ago(28)), status: r.chance(0.04) ? 'cancelled' : r.pick(['paid', 'shipped', 'delivered']), channel: r.pick(['web', 'app', 'marketplace']), customer: { id: r.user(5000), marketingOptIn: r.chance(0.4) }, shipping: { city, country, method: r.pick(['standard', 'express']) }, discountCode: r.chance(0.15) ? 'SUMMER10' : null, note: r.chance(0.08) ? 'Leave at reception, please.' : null, lineItems };
    }) },
  };
}

function cloud(r) {
  const teams = ['platform', 'data', 'checkout', 'search', 'mobile', 'growth'];
  const resources = times(68, i => {
    const [service, unit] = r.pick([['Compute', 'Hours'], ['Compute', 'Hours'], ['Database', 'Hours'], ['Object Storage', 'GB-Month'], ['Networking', 'GB'], ['Warehouse', 'Slot-Hours']]), team = r.pick(teams), env = r.skewed(['prod', 'staging', 'dev']);
    return { id: `${slug(service)}/${env}-${r.hex(10)}`, service, unit, region: r.pick(['eu-west-1', 'us-east-1', 'ap-south-1']), tags: r.chance(0.12) ? null : { [r.chance(0.15) ? 'Team' : 'team']: r.chance(0.15) ? cap(team) : team, env, 'managed-by': 'terraform' }, base: r.num(3, 160), growth: r.chance(0.15) ? r.num(0.005, 0.02, 3) : 0, from: i % 17 === 5 ? r.int(33, 50) : 0 };
  });
  const items = times(61, d => resources.filter(x => d >= x.from).map(x => {
    const t = Date.UTC(2025, 4, 1 + d), cost = x.base * (1 + x.growth * d) * r.num(0.92, 1.08) * (r.chance(0.003) ? r.int(3, 7) : 1), credit = r.chance(0.008);
    return { lineItemId: r.hex(20), type: credit ? 'Credit' : 'Usage', accountId: 'acct-482910', period: { start: iso(t), end: iso(t + DAY) }, service: x.service, region: x.region, resourceId: x.id, usage: { amount: Number((cost * 3.7).toFixed(3)), unit: x.unit }, cost: { amount: (credit ? -x.base / 4 : cost).toFixed(6), currency: 'USD' }, pricingModel: 'OnDemand', commitmentId: null, tags: x.tags };
  })).flat();
  return {
    'cloud:get-cost-items': { granularity: 'DAILY', nextToken: null, items },
    'cloud:list-budgets': { budgets: teams.map(team => ({ id: `bud_${r.hex(6)}`, team, monthlyLimit: r.int(15, 36) * 1000, owner: r.user(), alertAt: [0.8, 1], note: r.chance(0.4) ? 'Agreed in Q2 planning — review in July' : null })) },
  };
}

function ci(r) {
  const suites = ['auth', 'cart', 'checkout', 'search', 'profile', 'admin', 'reports', 'sync'];
  const tests = times(88, i => ({ file: `tests/${suites[i % 8]}/${['api', 'e2e', 'unit'][i % 3]}.spec.ts`, name: `${VERBS[i % 9]} ${OBJECTS[Math.floor(i / 11)]}${TAILS[i % 7]}`, base: r.int(20, 6000), flake: r.chance(0.16) ? r.num(0.03, 0.25) : 0 }));
  const runs = [];
  for (let i = 0; runs.length < 125; i++) {
    const commit = { sha: r.hex(40), message: `Fix: ${r.clause()}`, author: r.user(25) }, branch = r.chance(0.5) ? 'main' : `feature/${r.hex(5)}`, regression = r.chance(0.12) ? r.pick(tests) : null;
    for (let attempt = 1; attempt <= 3; attempt++) {
      const results = tests.map(t => {
        const failed = t === regression || r.chance(t.flake), skipped = !failed && r.chance(0.01);
        return { file: t.file, name: t.name, status: failed ? 'failed' : skipped ? 'skipped' : 'passed', durationMs: skipped ? 0 : Math.round(t.base * r.num(0.7, 1.5)), failure: failed ? { message: `${t === regression ? 'AssertionError: expected “ok” to equal “error”' : r.pick([`TimeoutError: waited ${r.int(5000, 5100)}ms for selector`, `Error: read ECONNRESET on port ${r.int(30000, 60000)}`, `AssertionError: expected ${r.int(1, 5)} rows, got 0`])}\n    at ${t.file}:${r.int(10, 300)}:${r.int(3, 30)}\n    at async runTest (runner/core.js:214:9)` } : null };
      });
      const failed = results.some(t => t.failure), started = NOW - 14 * DAY + i * 4 * HOUR + attempt * 20 * MINUTE, id = 660000 + runs.length;
      runs.push({ id, attempt, branch, commit, conclusion: failed ? 'failure' : 'success', runner: { os: 'linux', label: r.pick(['small', 'large']) }, startedAt: iso(started), finishedAt: iso(started + r.int(360, 900) * 1000), url: `https://ci.example/runs/${id}`, results });
      if (!failed || r.chance(0.2)) break;
    }
  }
  return {
    'ci:list-test-runs': { totalCount: runs.length, runs },
    'ci:read-file': { path: 'CODEOWNERS', encoding: 'utf-8', content: `# The last matching rule wins\n* @acme/platform\n\n${suites.slice(0, 6).map(s => `/tests/${s}/   @acme/${s}`).join('\n')}\n` },
  };
}

// ---- all results ----

export function cannedResults() {
  const sources = [calendar, dns, meals, trip, rollout, banking, helpdesk, releases, dependencies, crm, translations, wiki, gateway, warehouse, cloud, ci];
  return Object.assign({}, ...sources.map((source, i) => source(random(4100 + i * 97))));
}
