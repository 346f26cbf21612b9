// User asked: customers reported errors this morning, so go through the gateway logs and tell me what broke, when, and whether a deploy caused it.
const range = { from: '2025-06-30T10:00:00Z', to: '2025-06-30T12:00:00Z' };
const { text } = await callTool('logs:download', { source: 'api-gateway', ...range });
const { deploys } = await callTool('deploys:list', { environment: 'production', until: range.to });

const requests = [];
for (const line of text.split('\n')) {
  const match = line.match(/^(\S+) (\w+) \[([^\]]+)\] (.*)$/);
  if (!match) continue;
  const fields = {};
  for (const [, key, quoted, bare] of match[4].matchAll(/(\w+)=(?:"([^"]*)"|(\S+))/g)) {
    fields[key] = quoted ?? bare;
  }
  if (!fields.status || fields.path === '/healthz') continue;
  requests.push({
    time: Date.parse(match[1]),
    route: `${fields.method} ${fields.path.split('?')[0].replace(/\/(\d+|[0-9a-f]{12,})(?=\/|$)/g, '/:id')}`,
    failed: Number(fields.status) >= 500,
    duration: Number(fields.duration_ms),
    upstream: fields.upstream,
    user: fields.user,
    error: fields.error,
  });
}

function groupBy(items, keyFn) {
  const groups = new Map();
  for (const item of items) {
    const key = keyFn(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}
const errorRate = items => items.filter(r => r.failed).length / items.length;
const percentile = (sorted, p) => sorted[Math.ceil(sorted.length * p) - 1];

const routes = groupBy(requests, r => r.route).map(([route, items]) => {
  const durations = items.map(r => r.duration).sort((a, b) => a - b);
  return { route, requests: items.length, errorPct: +(errorRate(items) * 100).toFixed(1), p50: percentile(durations, 0.5), p95: percentile(durations, 0.95) };
}).sort((a, b) => b.errorPct - a.errorPct);

const BUCKET = 5 * 60 * 1000;
const badBuckets = groupBy(requests, r => Math.floor(r.time / BUCKET) * BUCKET).filter(([, items]) => errorRate(items) > 0.025).map(([t]) => t);
if (badBuckets.length === 0) return { requests: requests.length, incident: null, routes };

const start = Math.min(...badBuckets);
const end = Math.max(...badBuckets) + BUCKET;
const failures = requests.filter(r => r.failed && r.time >= start && r.time < end);
const top = keyFn => groupBy(failures, keyFn).map(([name, items]) => ({ name, count: items.length })).sort((a, b) => b.count - a.count);
const service = top(r => r.upstream)[0].name;

return {
  requests: requests.length,
  incident: {
    start: new Date(start).toISOString(),
    end: new Date(end).toISOString(),
    service,
    failedRequests: failures.length,
    affectedUsers: new Set(failures.map(r => r.user).filter(u => u !== '-')).size,
    topErrors: top(r => (r.error ?? 'unknown').replace(/\d+/g, 'N')).slice(0, 5),
    relatedDeploys: deploys
      .filter(d => d.service === service && Date.parse(d.finishedAt) >= start - 3 * BUCKET && Date.parse(d.finishedAt) <= end)
      .map(d => `${d.finishedAt} ${d.kind} ${d.sha.slice(0, 7)} by ${d.actor}`),
  },
  routes,
};
