// User asked: reconcile the Q2 bank statement against our invoices and tell me what is unpaid, mispaid or unexplained.
const statement = await callTool('bank:export-statement', { from: '2025-04-01', to: '2025-06-30', format: 'csv' });
const { invoices } = await callTool('books:list-invoices', { since: '2025-04-01' });

function parseCsvLine(line) {
  const fields = [];
  let current = '';
  let inQuotes = false;
  for (let i = 0; i < line.length; i++) {
    const ch = line[i];
    if (ch === '"' && inQuotes && line[i + 1] === '"') {
      current += '"';
      i++;
    } else if (ch === '"') {
      inQuotes = !inQuotes;
    } else if (ch === ',' && !inQuotes) {
      fields.push(current);
      current = '';
    } else {
      current += ch;
    }
  }
  return [...fields, current];
}

const [header, ...rows] = statement.content.trim().split(/\r?\n/).map(parseCsvLine);
const credits = rows
  .map(row => Object.fromEntries(header.map((name, i) => [name, row[i]])))
  .filter(tx => tx.Type === 'CREDIT');

const toCents = value => Math.round(Number(value) * 100);
const open = invoices.filter(inv => inv.status !== 'VOIDED').map(inv => ({ ...inv, due: toCents(inv.total), paid: 0 }));
const byNumber = new Map(open.map(inv => [inv.number, inv]));

const unexplained = [];
for (const tx of credits) {
  const cents = toCents(tx.Amount);
  const ref = tx.Reference.match(/inv[-\s]?(\d{5})/i);
  const invoice = ref
    ? byNumber.get(`INV-${ref[1]}`)
    : open.find(inv => inv.paid === 0 && inv.due === cents && tx.Counterparty.includes(inv.contact.name.toUpperCase()));
  if (invoice) invoice.paid += cents;
  else unexplained.push({ date: tx.Date, from: tx.Counterparty, reference: tx.Reference, amount: cents / 100 });
}

const describe = inv => ({ invoice: inv.number, customer: inv.contact.name, dueDate: inv.dueDate, balance: (inv.due - inv.paid) / 100 });
const overdue = open.filter(inv => inv.paid < inv.due && inv.dueDate < '2025-06-30');

return {
  credits: credits.length,
  paidInFull: open.filter(inv => inv.paid === inv.due).length,
  partlyPaid: open.filter(inv => inv.paid > 0 && inv.paid < inv.due).length,
  unpaid: open.filter(inv => inv.paid === 0).length,
  overdueTotal: overdue.reduce((sum, inv) => sum + inv.due - inv.paid, 0) / 100,
  largestOverdue: overdue.map(describe).sort((a, b) => b.balance - a.balance).slice(0, 10),
  overpaid: open.filter(inv => inv.paid > inv.due).map(describe),
  unexplainedCount: unexplained.length,
  largestUnexplained: unexplained.sort((a, b) => b.amount - a.amount).slice(0, 10),
};
