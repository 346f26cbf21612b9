// User asked: find duplicate company accounts in the CRM and propose a merge plan, without changing anything yet.
const { results: accounts } = await callTool('crm:list-accounts', { archived: false, limit: 500 });
const { results: deals } = await callTool('crm:list-deals', { limit: 500 });

const normalizeName = name => name
  .normalize('NFD')
  .replace(/[\u0300-\u036f]/g, '')
  .toLowerCase()
  .replace(/\b(inc|llc|ltd|gmbh|corp)\b/g, '')
  .replace(/[^a-z0-9]+/g, ' ')
  .trim();
const domainOf = url => url?.toLowerCase().replace(/^(https?:\/\/)?(www\.)?/, '').split('/')[0];
const phoneOf = phone => phone?.replace(/\D/g, '').slice(-10);

// Accounts that share a name, domain or phone number end up in one group.
const parent = new Map(accounts.map(a => [a.id, a.id]));
const find = id => (parent.get(id) === id ? id : find(parent.get(id)));
const seen = new Map();
for (const { id, properties: p } of accounts) {
  const keys = { name: normalizeName(p.name), domain: domainOf(p.website), phone: phoneOf(p.phone) };
  for (const [kind, value] of Object.entries(keys)) {
    if (!value) continue;
    const key = `${kind}:${value}`;
    if (seen.has(key)) parent.set(find(id), find(seen.get(key)));
    else seen.set(key, id);
  }
}

const groups = new Map();
for (const account of accounts) {
  const root = find(account.id);
  if (!groups.has(root)) groups.set(root, []);
  groups.get(root).push(account);
}

const completeness = a => Object.values(a.properties).filter(v => v != null && v !== '').length;
const plans = [...groups.values()].filter(g => g.length > 1).map(group => {
  const [keep, ...others] = group.toSorted((a, b) => completeness(b) - completeness(a) || Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const mergeIds = others.map(a => a.id);
  const fillFields = Object.keys(keep.properties).filter(f => keep.properties[f] == null && others.some(a => a.properties[f] != null));
  const moved = deals.filter(d => mergeIds.includes(d.accountId));
  return {
    name: keep.properties.name.trim(),
    keep: keep.id,
    merge: mergeIds,
    fillFields,
    owners: [...new Set(group.map(a => a.properties.owner))],
    dealsToMove: moved.length,
    openPipeline: moved.filter(d => !['won', 'lost'].includes(d.stage)).reduce((sum, d) => sum + Number(d.amount ?? 0), 0),
  };
});

return {
  accounts: accounts.length,
  duplicateGroups: plans.length,
  recordsToRemove: plans.flatMap(p => p.merge).length,
  ownerConflicts: plans.filter(p => p.owners.length > 1).length,
  reviewFirst: plans.sort((a, b) => b.openPipeline - a.openPipeline).slice(0, 12),
};
