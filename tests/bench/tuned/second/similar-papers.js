const { query, papers } = await callTool('papers:embed', { query: 'nitrogen loss in clay soil', collection: 'soil' });
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const cosine = (a, b) => dot(a, b) / (Math.sqrt(dot(a, a)) * Math.sqrt(dot(b, b)));
const scored = papers.map(p => ({ id: p.id, title: p.title, score: cosine(query, p.embedding) }));
const mean = scored.reduce((sum, p) => sum + p.score, 0) / scored.length;
const stdDev = Math.sqrt(scored.reduce((sum, p) => sum + (p.score - mean) ** 2, 0) / scored.length);
const best = scored
  .sort((a, b) => b.score - a.score)
  .slice(0, 5)
  .map(p => ({ ...p, score: Number(p.score.toFixed(4)), zScore: Number(((p.score - mean) / stdDev).toFixed(2)) }));
return { compared: papers.length, meanScore: Number(mean.toFixed(4)), best };
