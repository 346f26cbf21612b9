const { content } = await callTool('files:read', { path: 'finance/expenses-2026-h1.csv' });
const parseLine = line =>
  line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map(cell => cell.trim().replace(/^"|"$/g, '').replaceAll('""', '"'));
const [header, ...rows] = content.trim().split('\n').map(parseLine);
const records = rows.map(cells => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
const totals = {};
for (const record of records) {
  if (record.status !== 'approved') continue;
  const key = `${record.date.slice(0, 7)},${record.category.toLowerCase()}`;
  totals[key] ??= { count: 0, amount: 0 };
  totals[key].count++;
  totals[key].amount += parseFloat(record.amount.replace(/[$,]/g, ''));
}
const lines = Object.keys(totals).sort().map(key => `${key},${totals[key].count},${totals[key].amount.toFixed(2)}`);
return ['month,category,count,total', ...lines].join('\n');
