const { tickets } = await callTool('helpdesk:exportTickets', { since: '2025-06-02', include: 'comments' });
const exportedAt = new Date('2025-06-30T12:00:00Z');
const targetHours = { urgent: 1, high: 4, normal: 8, low: 24 };
const rows = tickets.map((t) => {
  const reply = t.comments.find((c) => c.public && c.author.role === 'agent');
  const hours = ((reply ? new Date(reply.created_at) : exportedAt) - new Date(t.created_at)) / 36e5;
  return { ticket: t, replied: Boolean(reply), hours, breached: hours > targetHours[t.priority ?? 'normal'] };
}).filter((r) => r.replied || ['open', 'pending'].includes(r.ticket.status));
const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : 'n/a');
function summarize(list) {
  const waits = list.filter((r) => r.replied).map((r) => r.hours).sort((a, b) => a - b);
  const ratings = list.map((r) => r.ticket.satisfaction_rating?.score).filter(Boolean);
  return {
    tickets: list.length,
    medianHours: Number(waits[Math.floor(waits.length / 2)].toFixed(1)),
    breached: percent(list.filter((r) => r.breached).length, list.length),
    csat: percent(ratings.filter((s) => s === 'good').length, ratings.length),
  };
}
const breakdown = (keysOf) => Object.fromEntries([...new Set(rows.flatMap((r) => keysOf(r.ticket)))].sort()
  .map((key) => [key, summarize(rows.filter((r) => keysOf(r.ticket).includes(key)))]));
return {
  overall: summarize(rows),
  byGroup: breakdown((t) => [t.group.name]),
  byTag: breakdown((t) => t.tags),
  urgentWaiting: rows
    .filter((r) => !r.replied && r.ticket.priority === 'urgent')
    .sort((a, b) => b.hours - a.hours)
    .slice(0, 10)
    .map(({ ticket, hours }) => ({ id: ticket.id, subject: ticket.subject, hours: Math.round(hours) })),
};
