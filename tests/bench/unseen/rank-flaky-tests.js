// User asked: find the flakiest tests in the last two weeks of CI, who owns them, and how much time the reruns cost us.
const { runs } = await callTool('ci:list-test-runs', { repo: 'acme/shop', since: '2025-06-16', includeResults: true });
const codeowners = await callTool('ci:read-file', { repo: 'acme/shop', path: 'CODEOWNERS' });

const rules = codeowners.content
  .split('\n')
  .map(line => line.trim())
  .filter(line => line && !line.startsWith('#'))
  .map(line => line.split(/\s+/));
const ownerOf = file => rules.findLast(([pattern]) => pattern === '*' || `/${file}`.startsWith(pattern))?.[1] ?? 'unowned';

const tests = new Map();
for (const run of runs) {
  for (const result of run.results) {
    if (result.status === 'skipped') continue;
    const key = `${result.file} › ${result.name}`;
    if (!tests.has(key)) tests.set(key, { file: result.file, executions: 0, totalMs: 0, failures: [], byCommit: new Map() });
    const test = tests.get(key);
    test.executions++;
    test.totalMs += result.durationMs;
    if (!test.byCommit.has(run.commit.sha)) test.byCommit.set(run.commit.sha, new Set());
    test.byCommit.get(run.commit.sha).add(result.status);
    if (result.status === 'failed') test.failures.push({ url: run.url, message: result.failure?.message ?? '' });
  }
}

// A test is flaky if it both passed and failed on the same commit.
const flaky = [];
for (const [name, test] of tests) {
  const flakyCommits = [...test.byCommit.values()].filter(s => s.has('passed') && s.has('failed')).length;
  if (flakyCommits === 0) continue;
  const errors = {};
  for (const { message } of test.failures) {
    const signature = message.split('\n')[0].replace(/\d+/g, 'N');
    errors[signature] = (errors[signature] || 0) + 1;
  }
  flaky.push({
    name,
    owner: ownerOf(test.file),
    flakyCommits,
    failureRate: Number((test.failures.length / test.executions).toFixed(3)),
    avgMs: Math.round(test.totalMs / test.executions),
    commonError: Object.entries(errors).sort((a, b) => b[1] - a[1])[0][0],
    example: test.failures.at(-1).url,
  });
}
flaky.sort((a, b) => b.flakyCommits - a.flakyCommits || b.failureRate - a.failureRate);

const reruns = runs.filter(r => r.attempt > 1);
const byOwner = {};
for (const { owner } of flaky) byOwner[owner] = (byOwner[owner] || 0) + 1;

return {
  runs: runs.length,
  tests: tests.size,
  flakyTests: flaky.length,
  reruns: reruns.length,
  rerunMinutes: Math.round(reruns.reduce((sum, r) => sum + (new Date(r.finishedAt) - new Date(r.startedAt)), 0) / 60000),
  byOwner,
  worst: flaky.slice(0, 10),
};
