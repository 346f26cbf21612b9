// User asked: which security advisories really affect the storefront's dependencies, and what should we upgrade first?
const lock = await callTool('deps:get-lockfile', { project: 'storefront' });
const { advisories } = await callTool('deps:list-advisories', { packages: lock.packages.map(p => p.name) });
const packages = new Map(lock.packages.map(p => [p.name, p]));

function compareVersions(a, b) {
  const pa = a.split('.').map(Number);
  const pb = b.split('.').map(Number);
  return pa[0] - pb[0] || pa[1] - pb[1] || pa[2] - pb[2];
}

function inRange(version, range) {
  return range.split(',').every(part => {
    const [, op, bound] = part.trim().match(/^(<=|>=|<|>|=)?\s*(.+)$/);
    const cmp = compareVersions(version, bound);
    switch (op) {
      case '<': return cmp < 0;
      case '<=': return cmp <= 0;
      case '>': return cmp > 0;
      case '>=': return cmp >= 0;
      default: return cmp === 0;
    }
  });
}

function shortestPaths(roots) {
  const paths = new Map(roots.map(name => [name, [name]]));
  const queue = [...roots];
  while (queue.length) {
    const name = queue.shift();
    for (const dep of Object.keys(packages.get(name)?.dependencies ?? {})) {
      if (paths.has(dep)) continue;
      paths.set(dep, [...paths.get(name), dep]);
      queue.push(dep);
    }
  }
  return paths;
}
const prodPaths = shortestPaths(Object.keys(lock.root.dependencies));
const devPaths = shortestPaths(Object.keys(lock.root.devDependencies));

const findings = {};
const bySeverity = { critical: 0, high: 0, moderate: 0, low: 0 };
for (const adv of advisories) {
  const pkg = packages.get(adv.package.name);
  if (!pkg || adv.withdrawnAt || !inRange(pkg.version, adv.vulnerableRange)) continue;
  bySeverity[adv.severity]++;
  (findings[pkg.name] ??= []).push(adv);
}

const upgrades = Object.entries(findings).map(([name, list]) => {
  const { version } = packages.get(name);
  const target = list.map(a => a.patchedVersion).filter(Boolean).sort(compareVersions).pop() ?? null;
  return {
    name, version, target,
    majorBump: target !== null && parseInt(target, 10) > parseInt(version, 10),
    production: prodPaths.has(name),
    maxScore: Math.max(...list.map(a => a.cvss.score)),
    advisories: list.map(a => a.id),
    via: (prodPaths.get(name) ?? devPaths.get(name))?.join(' > ') ?? 'extraneous',
  };
}).sort((a, b) => b.production - a.production || b.maxScore - a.maxScore);

return { scanned: packages.size, vulnerable: upgrades.length, bySeverity, upgradeFirst: upgrades.slice(0, 12), noFixYet: upgrades.filter(u => !u.target).map(u => u.name) };
