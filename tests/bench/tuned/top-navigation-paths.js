const { views } = await callTool('analytics:pageViews', { site: 'docs', hours: 3 });
const sessions = new Map();
for (const view of views) {
  if (!sessions.has(view.session)) sessions.set(view.session, []);
  sessions.get(view.session).push(view);
}
const transitions = new Map();
for (const visits of sessions.values()) {
  visits.sort((a, b) => a.at.localeCompare(b.at));
  for (let i = 1; i < visits.length; i++) {
    if (visits[i - 1].path === visits[i].path) continue;
    const key = `${visits[i - 1].path} -> ${visits[i].path}`;
    transitions.set(key, (transitions.get(key) ?? 0) + 1);
  }
}
const top = [...transitions].sort((a, b) => b[1] - a[1]).slice(0, 15).map(([step, count]) => ({ step, count }));
return { sessions: sessions.size, distinctSteps: transitions.size, top };
