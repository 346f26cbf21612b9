// User asked: draft release notes from the pull requests merged since the last release, and suggest the next version number.
const release = await callTool('repo:get-latest-release', { repo: 'acme/app' });
const pulls = await callTool('repo:list-pulls', { repo: 'acme/app', state: 'closed', base: 'main' });

const merged = pulls
  .filter(pr => pr.merged_at && new Date(pr.merged_at) > new Date(release.published_at))
  .sort((a, b) => new Date(a.merged_at) - new Date(b.merged_at));
const human = merged.filter(pr => pr.user.type !== 'Bot');

const changes = human
  .filter(pr => !pr.labels.some(l => l.name === 'skip-changelog'))
  .map(pr => {
    const match = pr.title.match(/^(?<type>\w+)(?:\((?<scope>[^)]+)\))?(?<bang>!)?:\s*(?<subject>.+)$/);
    const { type = 'other', scope, bang, subject = pr.title } = match?.groups ?? {};
    const body = pr.body ?? '';
    const migration = body.match(/^BREAKING CHANGE:\s*(.+)$/m)?.[1];
    const issues = [...body.matchAll(/\b(?:fixes|closes|resolves)\s+#(\d+)/gi)].map(m => `#${m[1]}`);
    return { number: pr.number, type, scope, subject, migration, issues, breaking: Boolean(bang || migration) };
  });

function bullet({ scope, subject, number, issues, migration }) {
  let line = `- ${scope ? `**${scope}:** ` : ''}${subject.charAt(0).toUpperCase()}${subject.slice(1)} (#${number})`;
  if (issues.length) line += `, closes ${issues.join(', ')}`;
  if (migration) line += `\n  - ${migration}`;
  return line;
}

const ofType = type => changes.filter(c => c.type === type && !c.breaking);
const sections = {
  'Breaking changes': changes.filter(c => c.breaking),
  Features: ofType('feat'),
  'Bug fixes': ofType('fix'),
  Performance: ofType('perf'),
};

const [major, minor, patch] = release.tag_name.replace(/^v/, '').split('.').map(Number);
let version = `v${major}.${minor}.${patch + 1}`;
if (sections['Breaking changes'].length) version = `v${major + 1}.0.0`;
else if (sections.Features.length) version = `v${major}.${minor + 1}.0`;

const lines = [`# ${version}`];
for (const [title, items] of Object.entries(sections)) {
  if (items.length) lines.push('', `## ${title}`, ...items.map(bullet));
}
const newcomers = new Set(human.filter(pr => pr.author_association === 'FIRST_TIME_CONTRIBUTOR').map(pr => `@${pr.user.login}`));
if (newcomers.size) lines.push('', `Thanks to our new contributors: ${[...newcomers].sort().join(', ')} 🎉`);

return {
  version,
  mergedPulls: merged.length,
  dependencyBumps: merged.length - human.length,
  uncategorized: ofType('other').map(c => c.number),
  notes: lines.join('\n'),
};
