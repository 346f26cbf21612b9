const sbom = await callTool('registry:getSbom', { project: 'storefront', format: 'cyclonedx' });
const graph = new Map(sbom.dependencies.map((d) => [d.ref, d.dependsOn]));
const components = new Map(sbom.components.map((c) => [c['bom-ref'], c]));
// Breadth-first, so that each package is explained by its shortest chain.
const root = sbom.metadata.component['bom-ref'];
const chains = new Map([[root, []]]);
const queue = [root];
while (queue.length) {
  const ref = queue.shift();
  for (const dep of graph.get(ref) ?? []) {
    if (chains.has(dep) || components.get(dep).scope === 'excluded') continue;
    chains.set(dep, [...chains.get(ref), components.get(dep).name]);
    queue.push(dep);
  }
}
const counts = {};
const flagged = [];
for (const [ref, { name, version, licenses }] of components) {
  if (!chains.has(ref)) continue;
  const license = licenses?.map((l) => l.expression ?? l.license.id).join(' AND ') ?? 'UNKNOWN';
  counts[license] = (counts[license] ?? 0) + 1;
  if (license.split(' OR ').every((option) => /GPL|SSPL|UNKNOWN/.test(option))) {
    flagged.push({ package: `${name}@${version}`, license, chain: chains.get(ref) });
  }
}
flagged.sort((a, b) => a.chain.length - b.chain.length);
return {
  shipped: chains.size - 1,
  counts,
  flaggedCount: flagged.length,
  flagged: flagged.slice(0, 20).map(({ chain, ...rest }) => ({ ...rest, via: chain.join(' > ') })),
};
