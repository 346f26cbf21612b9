const repo = { owner: 'example', repo: 'storefront' };
const pr = await callTool('github:getPullRequest', { ...repo, number: 412 });
const [reviews, checks] = await Promise.all([
  callTool('github:listReviews', { ...repo, number: pr.number }),
  callTool('github:listCheckRuns', { ...repo, ref: pr.head.sha }),
]);
const latest = {};
for (const review of reviews) {
  if (review.state !== 'COMMENTED') latest[review.user.login] = review.state;
}
const approvers = Object.keys(latest).filter((login) => latest[login] === 'APPROVED');
const blockers = [];
if (pr.draft) blockers.push('Still a draft');
if (pr.mergeable === false) blockers.push('Has merge conflicts');
if (approvers.length < 2) blockers.push(`Needs ${2 - approvers.length} more approval(s)`);
for (const [login, state] of Object.entries(latest)) {
  if (state === 'CHANGES_REQUESTED') blockers.push(`${login} requested changes`);
}
for (const run of checks.check_runs) {
  if (run.status !== 'completed') blockers.push(`${run.name} is still running`);
  else if (!['success', 'skipped', 'neutral'].includes(run.conclusion)) {
    blockers.push(`${run.name}: ${run.conclusion} (${run.html_url})`);
  }
}
return { title: pr.title, ready: blockers.length === 0, approvers, blockers };
