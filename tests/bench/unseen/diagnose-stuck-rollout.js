// User asked: the billing-api rollout in prod is stuck, find out why and what changed.
const [pods, events] = await Promise.all([
  callTool('k8s:list-pods', { namespace: 'prod', labelSelector: 'app=billing-api' }),
  callTool('k8s:list-events', { namespace: 'prod' }),
]);

const summaries = pods.items.map(pod => {
  const statuses = pod.status.containerStatuses ?? [];
  const { image, resources } = pod.spec.containers[0];
  return {
    name: pod.metadata.name,
    ready: statuses.length > 0 && statuses.every(s => s.ready),
    restarts: statuses.reduce((sum, s) => sum + s.restartCount, 0),
    state: statuses.find(s => s.state.waiting)?.state.waiting.reason ?? pod.status.phase,
    lastExit: statuses[0]?.lastState?.terminated?.reason ?? null,
    config: { version: image.split(':').pop(), ...resources.limits },
    warnings: events.items
      .filter(e => e.type === 'Warning' && e.involvedObject.name === pod.metadata.name)
      .map(e => `${e.reason} (x${e.count}): ${e.message}`),
  };
});

const healthy = summaries.filter(p => p.ready);
const failing = summaries.filter(p => !p.ready).sort((a, b) => b.restarts - a.restarts);
if (failing.length === 0) return { status: 'healthy', pods: summaries.length };

const worst = failing[0];
let logHighlights;
try {
  const { log } = await callTool('k8s:get-logs', { namespace: 'prod', pod: worst.name, previous: true, tailLines: 50 });
  logHighlights = log.split('\n').filter(line => /\b(WARN|ERROR|FATAL)\b/.test(line)).slice(-5);
} catch (err) {
  logHighlights = [`Could not fetch logs: ${err.message}`];
}

const changes = Object.entries(healthy[0]?.config ?? {})
  .filter(([key, value]) => worst.config[key] !== value)
  .map(([key, value]) => `${key}: ${value} -> ${worst.config[key]}`);

return {
  ready: `${healthy.length}/${summaries.length}`,
  likelyCause: worst.lastExit === 'OOMKilled' ? `New pods exceed their ${worst.config.memory} memory limit` : worst.state,
  changes,
  failing: failing.map(({ config, ready, ...rest }) => rest),
  logHighlights,
};
