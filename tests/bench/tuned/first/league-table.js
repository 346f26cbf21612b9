const matches = await callTool('league:matches', { season: 2026 });
const table = new Map();
const record = (player, scored, conceded) => {
  if (!table.has(player)) table.set(player, { player, played: 0, won: 0, points: 0, scored: 0, diff: 0 });
  const row = table.get(player);
  row.played++;
  row.scored += scored;
  row.diff += scored - conceded;
  if (scored > conceded) row.won++;
  row.points += scored > conceded ? 3 : scored === conceded ? 1 : 0;
};
for (const { home, away, score: [homeGoals, awayGoals] } of matches) {
  record(home, homeGoals, awayGoals);
  record(away, awayGoals, homeGoals);
}
const standings = [...table.values()]
  .sort((a, b) => b.points - a.points || b.diff - a.diff || b.scored - a.scored || a.player.localeCompare(b.player))
  .map((row, index) => ({ rank: index + 1, ...row }));
return { players: table.size, top: standings.slice(0, 10), relegated: standings.slice(-4).map(row => row.player) };
