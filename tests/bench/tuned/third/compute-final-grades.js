const assignments = await callTool('lms:listAssignments', { course_id: 214 });
const submissions = await callTool('lms:listSubmissions', { course_id: 214, include: ['user'] });
const mean = (xs) => (xs.length ? xs.reduce((a, b) => a + b, 0) / xs.length : 0);
const byStudent = submissions.reduce((acc, s) => {
  (acc[s.user.login] = acc[s.user.login] || []).push(s);
  return acc;
}, {});
// Ten points off per day late; the lowest homework is dropped; exams count for 40%.
const score = (s) => (s.missing ? 0 : Math.max(0, parseFloat(s.grade) - 10 * Math.ceil(s.seconds_late / 86400)));
const grades = Object.entries(byStudent).map(([student, subs]) => {
  const scoresIn = (group) => subs
    .filter((s) => !s.excused && assignments.find((a) => a.id === s.assignment_id).group === group)
    .map(score);
  const homework = scoresIn('homework').sort((a, b) => a - b).slice(1);
  const final = 0.6 * mean(homework) + 0.4 * mean(scoresIn('exams'));
  const letter = final >= 90 ? 'A' : final >= 80 ? 'B' : final >= 70 ? 'C' : final >= 60 ? 'D' : 'F';
  return { student, final: +final.toFixed(1), letter, missing: subs.filter((s) => s.missing).length };
});
const average = mean(grades.map((g) => g.final));
return {
  average: +average.toFixed(1),
  stdDev: +Math.sqrt(mean(grades.map((g) => (g.final - average) ** 2))).toFixed(1),
  distribution: grades.reduce((acc, g) => ({ ...acc, [g.letter]: (acc[g.letter] ?? 0) + 1 }), {}),
  atRisk: grades.filter((g) => g.final < 70).sort((a, b) => a.final - b.final),
};
