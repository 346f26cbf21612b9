const visits = await callTool('analytics:visits', {});
const sessions = new Map();
for (const visit of visits) {
  if (!sessions.has(visit.session)) sessions.set(visit.session, []);
  sessions.get(visit.session).push(visit);
}
const landings = new Map();
for (const steps of sessions.values()) {
  steps.sort((a, b) => a.at - b.at);
  landings.set(steps[0].path, (landings.get(steps[0].path) ?? 0) + 1);
}
return [...landings].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, 10);
