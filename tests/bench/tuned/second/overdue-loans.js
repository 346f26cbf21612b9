const { content } = await callTool('files:read', { path: 'exports/loans.csv' });
const parseLine = line => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/)
  .map(cell => cell.trim().replace(/^"|"$/g, '').replaceAll('""', '"'));
const [header, ...rows] = content.trim().split(/\r?\n/).map(parseLine);
const loans = rows.map(row => Object.fromEntries(header.map((name, i) => [name, row[i]])));
const today = Date.UTC(2026, 3, 15);
const overdue = [];
for (const loan of loans) {
  if (loan.status.toLowerCase() !== 'on loan') continue;
  const [day, month, year] = loan.due.split('/').map(Number);
  const days = Math.round((today - Date.UTC(year, month - 1, day)) / 86400000);
  if (days > 0) overdue.push({ ...loan, days, fine: days * parseFloat(loan.daily_fee.replace('$', '')) });
}
const lines = overdue.sort((a, b) => b.fine - a.fine).slice(0, 25).map(l =>
  [l.member, `"${l.title.replaceAll('"', '""')}"`, l.branch.toLowerCase(), l.days, l.fine.toFixed(2)].join(','));
return { overdue: overdue.length, csv: ['member,title,branch,days_late,fine', ...lines].join('\n') };
