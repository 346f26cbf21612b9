const { pulls } = await callTool('repo:listPulls', { repo: 'shop/storefront', state: 'open' });
const blocked = [];
for (const pr of pulls.filter(p => !p.draft)) {
  const reviews = pr.reviews ?? [];
  const failing = pr.ci?.checks.filter(c => c.status === 'failed').map(c => `${c.name}: ${c.error?.message}`) ?? [];
  const changesRequestedBy = reviews.filter(r => r.state === 'CHANGES_REQUESTED').map(r => r.user.login);
  const unresolved = reviews.flatMap(r => r.comments ?? []).filter(c => !c.resolved).length;
  if (failing.length || changesRequestedBy.length || unresolved) {
    const labels = pr.labels?.map(l => l.name) ?? [];
    const author = pr.author?.login ?? 'unknown';
    blocked.push({ number: pr.number, title: pr.title, author, labels, failing, changesRequestedBy, unresolved });
  }
}
return {
  open: pulls.length,
  blocked: blocked.length,
  withoutReview: pulls.filter(p => !p.draft && !p.reviews?.length).length,
  oldestBlocked: blocked.slice(0, 10),
};
