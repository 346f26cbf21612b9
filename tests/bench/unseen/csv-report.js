const { content } = await callTool('files:read', { path: 'expenses.csv' });
const totals = {};
for (const line of content.split(/\r?\n/).slice(1)) {
  const [, date, category, amount, state] = line.split(',');
  if (state !== 'approved') continue;
  const key = `${date.slice(0, 7)},${category.trim().toLowerCase()}`;
  totals[key] = (totals[key] ?? 0) + Number(amount.replace('$', ''));
}
const lines = Object.keys(totals)
  .sort()
  .map(key => `${key},${totals[key].toFixed(2)}`);
return ['month,category,total', ...lines].join('\n');
