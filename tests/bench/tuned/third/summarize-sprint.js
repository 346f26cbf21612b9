const { issues } = await callTool('jira:searchIssues', { jql: 'sprint in openSprints()', maxResults: 200 });
const isDone = (issue) => issue.fields.status.statusCategory.key === 'done';
const points = (list) => list.reduce((sum, i) => sum + (i.fields.customfield_10016 ?? 0), 0);
const open = issues.filter((i) => !isDone(i));
const people = [...new Set(open.map((i) => i.fields.assignee?.login ?? 'unassigned'))];
const workload = people.map((login) => {
  const mine = open.filter((i) => (i.fields.assignee?.login ?? 'unassigned') === login);
  return { login, issues: mine.length, points: points(mine) };
}).sort((a, b) => b.points - a.points);
const blocked = open.map((issue) => ({
  key: issue.key,
  summary: issue.fields.summary,
  by: issue.fields.issuelinks
    .filter((l) => l.type.name === 'Blocks' && l.inwardIssue)
    .map((l) => l.inwardIssue.key)
    .filter((key) => open.some((other) => other.key === key)),
})).filter((b) => b.by.length > 0);
return {
  committed: points(issues),
  completed: points(issues.filter(isDone)),
  workload,
  blocked,
  unestimated: open.filter((i) => i.fields.customfield_10016 === null).map((i) => i.key),
  stale: open.filter((i) => i.fields.status.name === 'In Review' && i.fields.updated < '2025-06-24').map((i) => i.key),
};
