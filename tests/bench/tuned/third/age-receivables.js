const res = await callTool('billing:listInvoices', { limit: 200, expand: ['data.customer'] });
const asOf = Date.parse('2025-06-30T23:59:59Z') / 1000;
const buckets = [[0, 'current'], [30, '1-30'], [60, '31-60'], [90, '61-90'], [Infinity, '90+']];
const money = (cents) => (cents / 100).toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',');
const aging = {};
const debtors = new Map();
for (const inv of res.data) {
  if (inv.status !== 'open') continue;
  const owed = inv.total - inv.amount_paid;
  const daysLate = Math.floor((asOf - (inv.due_date ?? inv.created)) / 86400);
  const [, label] = buckets.find(([max]) => daysLate <= max);
  aging[inv.currency] ??= Object.fromEntries(buckets.map(([, name]) => [name, 0]));
  aging[inv.currency][label] += owed;
  if (daysLate <= 30) continue;
  const debtor = debtors.get(inv.customer.id) ?? { ...inv.customer, currency: inv.currency, owed: 0, invoices: [] };
  debtor.owed += owed;
  debtor.invoices.push(`${inv.number} (${daysLate}d)`);
  debtors.set(inv.customer.id, debtor);
}
const table = Object.entries(aging)
  .map(([currency, row]) => `| ${currency.toUpperCase()} | ${Object.values(row).map(money).join(' | ')} |`);
return {
  table: [`| | ${buckets.map((b) => b[1]).join(' | ')} |`, `|${'---|'.repeat(6)}`, ...table].join('\n'),
  chase: [...debtors.values()].sort((a, b) => b.owed - a.owed).slice(0, 10).map((d) => ({ ...d, owed: money(d.owed) })),
};
