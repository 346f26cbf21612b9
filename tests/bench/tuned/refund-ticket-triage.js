const { tickets } = await callTool('support:listTickets', { status: 'open' });
const keywords = ['refund', 'rückerstattung', 'remboursement', 'reembolso', '返金', 'возврат'];
const matches = [];
for (const ticket of tickets) {
  const text = ticket.body
    .split(/\r?\n/)
    .filter(line => !line.startsWith('>'))
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  const lower = text.toLowerCase();
  const keyword = keywords.find(k => lower.includes(k));
  if (!keyword) continue;
  const redacted = text.replace(/[\w.+-]+@[\w-]+\.[\w.]+/g, '[email]');
  const chars = [...redacted];
  matches.push({ id: ticket.id, keyword, preview: chars.length > 120 ? chars.slice(0, 120).join('') + '…' : redacted });
}
const byKeyword = Object.fromEntries(keywords.map(k => [k, matches.filter(m => m.keyword === k).length]));
return { scanned: tickets.length, refundRequests: matches.length, byKeyword, examples: matches.slice(0, 15) };
