const report = await callTool('expenses:getReport', { id: 'rpt_2291' });
const policy = await callTool('expenses:getPolicy', { id: 'pol_travel' });
const round = (n) => Math.round(n * 100) / 100;
const items = report.expenses.map((e) => ({ ...e, eur: round(e.amount * policy.exchange_rates[e.currency]) }));
const daily = {};
items.forEach(({ date, category, eur }) => {
  const key = `${date}|${category}`;
  daily[key] = (daily[key] || 0) + eur;
});
const overLimit = Object.entries(daily).flatMap(([key, spent]) => {
  const [date, category] = key.split('|');
  const limit = policy.daily_limits[category] ?? Infinity;
  return spent > limit ? [{ date, category, excess: round(spent - limit) }] : [];
});
const claimed = round(items.reduce((sum, e) => sum + e.eur, 0));
return {
  submitter: report.submitter.login,
  claimed,
  withinPolicy: round(claimed - overLimit.reduce((sum, o) => sum + o.excess, 0)),
  overLimit,
  missingReceipts: items.filter((e) => !e.receipt && e.eur > policy.receipt_required_over).map((e) => e.id),
};
