// User asked: triage the support queue, show what is past its SLA, and suggest owners for the most urgent unassigned tickets.
const [{ tickets }, { organizations }, { agents }] = await Promise.all([
  callTool('helpdesk:search-tickets', { query: 'status<solved', include: ['comments'] }),
  callTool('helpdesk:list-organizations', {}),
  callTool('helpdesk:list-agents', {}),
]);

const now = new Date('2025-06-30T12:00:00Z');
const SLA_HOURS = { enterprise: 4, team: 24, free: 72 };
const CATEGORIES = [
  ['billing', /\b(invoice|refund|charged?|payment)\b/i],
  ['access', /\b(log ?in|sso|password|2fa)\b/i],
  ['integration', /\b(api|webhooks?)\b/i],
  ['bug', /\b(error|crash(es|ed)?|fails?|down)\b/i],
];
const orgById = new Map(organizations.map(o => [o.id, o]));

const triaged = tickets.filter(t => t.status !== 'pending').map(t => {
  const org = orgById.get(t.organizationId);
  const plan = org?.plan ?? 'free';
  const text = `${t.subject}\n${t.description}`;
  const visible = t.comments.filter(c => c.public);
  const firstUnanswered = visible[visible.findLastIndex(c => c.role === 'agent') + 1];
  const waitingHours = firstUnanswered ? (now - new Date(firstUnanswered.createdAt)) / 36e5 : 0;
  const breached = waitingHours > SLA_HOURS[plan];

  let score = Math.min(waitingHours / SLA_HOURS[plan], 5) * 10;
  if (t.priority === 'high') score += 15;
  if (/urgent|cancel|production is down/i.test(text)) score += 25;
  if (t.tags.includes('renewal')) score += 10;

  const category = CATEGORIES.find(([, pattern]) => pattern.test(text))?.[0] ?? 'general';
  return { id: t.id, subject: t.subject, customer: org?.name ?? null, plan, category, assignee: t.assigneeId, waitingHours: Math.round(waitingHours), breached, score: Math.round(score) };
}).sort((a, b) => b.score - a.score || a.id - b.id);

const team = agents.filter(a => a.active).map(a => ({ ...a, load: triaged.filter(t => t.assignee === a.id).length }));
const unowned = triaged.filter(t => !team.some(a => a.id === t.assignee));
const suggestions = unowned.slice(0, 15).map(ticket => {
  const [agent] = team
    .filter(a => a.skills.includes(ticket.category) && a.load < a.capacity)
    .sort((a, b) => a.load / a.capacity - b.load / b.capacity);
  if (agent) agent.load++;
  return { ticket: ticket.id, category: ticket.category, assignTo: agent?.id ?? null };
});

const byCategory = triaged.reduce((acc, t) => {
  acc[t.category] ??= { open: 0, breached: 0 };
  acc[t.category].open++;
  if (t.breached) acc[t.category].breached++;
  return acc;
}, {});

return { active: triaged.length, unowned: unowned.length, byCategory, mostUrgent: triaged.slice(0, 8), suggestions };
