// User asked: why did the cloud bill go up in June? Compare it with May by team, check budgets and flag any spikes.
const items = [];
let nextToken;
do {
  const page = await callTool('cloud:get-cost-items', { start: '2025-05-01', end: '2025-07-01', granularity: 'DAILY', nextToken });
  items.push(...page.items);
  nextToken = page.nextToken;
} while (nextToken);
const { budgets } = await callTool('cloud:list-budgets', {});

const teamOf = item => {
  const tag = Object.entries(item.tags ?? {}).find(([key]) => key.toLowerCase() === 'team');
  return tag ? tag[1].toLowerCase() : 'untagged';
};
const rows = items.map(item => ({
  date: item.period.start.slice(0, 10),
  team: teamOf(item),
  service: item.service,
  resource: item.resourceId,
  isUsage: item.type === 'Usage',
  cost: parseFloat(item.cost.amount),
}));

function compareBy(field) {
  const totals = {};
  for (const row of rows) {
    totals[row[field]] ??= { may: 0, june: 0 };
    totals[row[field]][row.date.startsWith('2025-05') ? 'may' : 'june'] += row.cost;
  }
  return Object.entries(totals)
    .map(([name, { may, june }]) => ({ name, may: Math.round(may), june: Math.round(june), change: Math.round(june - may) }))
    .sort((a, b) => b.change - a.change);
}

const daily = {};
rows.filter(r => r.isUsage).forEach(r => (daily[r.resource] ||= []).push(r));

const spikes = Object.entries(daily).flatMap(([resource, days]) => {
  const costs = days.map(d => d.cost).sort((a, b) => a - b);
  const median = costs[Math.floor(costs.length / 2)];
  return days
    .filter(d => d.date >= '2025-06-01' && d.cost > median * 2.5)
    .map(d => ({ resource, team: d.team, date: d.date, cost: Math.round(d.cost), usual: Math.round(median) }));
}).sort((a, b) => (b.cost - b.usual) - (a.cost - a.usual));

const teams = compareBy('team').map(t => ({ ...t, budget: budgets.find(b => b.team === t.name)?.monthlyLimit ?? null }));
const usd = n => `${n < 0 ? '-' : ''}$${String(Math.abs(n)).replace(/\B(?=(\d{3})+$)/g, ',')}`;
const table = [
  '| Team | May | June | Change | Budget used |',
  '| --- | ---: | ---: | ---: | ---: |',
  ...teams.map(t => `| ${t.name} | ${usd(t.may)} | ${usd(t.june)} | ${usd(t.change)} | ${t.budget ? `${Math.round((t.june / t.budget) * 100)}%` : 'n/a'} |`),
].join('\n');
const resources = compareBy('resource');

return {
  totalChange: usd(teams.reduce((sum, t) => sum + t.change, 0)),
  table,
  overBudget: teams.filter(t => t.budget && t.june > t.budget).map(t => t.name),
  byService: compareBy('service'),
  biggestIncreases: resources.slice(0, 6),
  newInJune: resources.filter(r => r.may === 0).map(r => r.name),
  spikes: spikes.slice(0, 8),
};
