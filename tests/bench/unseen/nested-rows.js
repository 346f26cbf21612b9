const { items } = await callTool('cluster:deployments', {});
const teams = {};
for (const deployment of items) {
  const team = (teams[deployment.labels?.team ?? 'unowned'] ??= { cpu: 0, unlimited: 0, unhealthy: [] });
  for (const container of deployment.containers) {
    if (container.limits) team.cpu += container.limits.cpu;
    else team.unlimited++;
  }
  const usesLatest = deployment.containers.some(container => container.image.endsWith(':latest'));
  if (usesLatest && !deployment.status?.ready) team.unhealthy.push(`${deployment.namespace}/${deployment.name}`);
}
return teams;
