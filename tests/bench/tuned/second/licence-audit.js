const tree = await callTool('deps:tree', { project: 'storefront' });
const allowed = ['MIT', 'ISC', 'Apache-2.0', 'BSD-3-Clause'];
const counts = {};
const problems = [];
function visit(pkg, path) {
  if (pkg.dev) return;
  const licence = (typeof pkg.license === 'string' ? pkg.license : pkg.license?.type) ?? 'UNKNOWN';
  counts[licence] = (counts[licence] || 0) + 1;
  if (!allowed.includes(licence)) {
    problems.push({ package: `${pkg.name}@${pkg.version}`, licence, via: path.join(' > ') || 'direct' });
  }
  for (const child of pkg.dependencies ?? []) visit(child, [...path, pkg.name]);
}
tree.dependencies.forEach(pkg => visit(pkg, []));
const copyleft = problems.filter(p => p.licence.includes('GPL'));
return { counts, problemCount: problems.length, copyleft: copyleft.slice(0, 15) };
