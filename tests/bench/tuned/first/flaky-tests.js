const report = await callTool('ci:testReport', { run: 8812 });
const collect = (suite, path) => [
  ...suite.tests.map(test => ({ ...test, name: [...path, suite.title, test.title].join(' > ') })),
  ...(suite.suites ?? []).flatMap(child => collect(child, [...path, suite.title])),
];
const tests = report.suites.flatMap(suite => collect(suite, []));
const flaky = tests
  .filter(test => test.attempts?.length > 1 && test.attempts.at(-1).status === 'passed')
  .map(test => ({
    name: test.name,
    owner: test.meta?.owner ?? 'unowned',
    error: test.attempts.find(attempt => attempt.error)?.error.message ?? null,
    wastedMs: test.attempts.slice(0, -1).reduce((sum, attempt) => sum + attempt.ms, 0),
  }))
  .sort((a, b) => b.wastedMs - a.wastedMs);
const skipped = tests.filter(test => test.skipped).length;
return { total: tests.length, skipped, flaky: flaky.length, worst: flaky.slice(0, 10) };
