const log = await callTool('logs:downloadFile', { name: 'edge/access.log', date: '2025-06-30' });
const LINE = /^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) \d+ "[^"]*" "([^"]*)" rt=([\d.]+)$/;
const routes = new Map();
const errorsByMinute = {};
let unparsed = 0;
let bots = 0;
for (const line of log.content.split('\n').filter(Boolean)) {
  const m = LINE.exec(line);
  if (!m) {
    unparsed++;
    continue;
  }
  const [, , time, method, url, status, agent, rt] = m;
  if (url === '/healthz') continue;
  if (/bot|crawler|spider/i.test(agent)) bots++;
  const route = `${method} ${url.split('?')[0].replace(/\/(\d+|[0-9a-f]{16,})(?=\/|$)/g, '/:id')}`;
  if (!routes.has(route)) routes.set(route, { times: [], errors: 0 });
  const stats = routes.get(route);
  stats.times.push(parseFloat(rt));
  if (status.startsWith('5')) {
    stats.errors++;
    const minute = time.slice(12, 17);
    errorsByMinute[minute] = (errorsByMinute[minute] || 0) + 1;
  }
}
const endpoints = [...routes].map(([route, { times, errors }]) => {
  times.sort((a, b) => a - b);
  const pct = (p) => times[Math.floor(times.length * p)];
  return { route, requests: times.length, errors, p50: pct(0.5), p95: pct(0.95), p99: pct(0.99) };
}).sort((a, b) => b.errors - a.errors);
const worstMinutes = Object.entries(errorsByMinute).sort((a, b) => b[1] - a[1]).slice(0, 10);
return { unparsed, bots, worstMinutes, endpoints: endpoints.slice(0, 12) };
