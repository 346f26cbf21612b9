const { series } = await callTool('market:history', { watchlist: 'retirement', range: '1y', interval: '1d' });
const round = x => Math.round(x * 10000) / 10000;
return series.map(({ symbol, bars }) => {
  const prices = bars.map(b => b.adjClose);
  const returns = prices.slice(1).map((p, i) => p / prices[i] - 1);
  const mean = returns.reduce((sum, r) => sum + r, 0) / returns.length;
  const variance = returns.reduce((sum, r) => sum + (r - mean) ** 2, 0) / (returns.length - 1);
  const volatility = Math.sqrt(variance * 252);
  let peak = prices[0];
  let maxDrawdown = 0;
  for (const price of prices) {
    peak = Math.max(peak, price);
    maxDrawdown = Math.max(maxDrawdown, (peak - price) / peak);
  }
  return {
    symbol, totalReturn: round(prices.at(-1) / prices[0] - 1), volatility: round(volatility),
    sharpe: round((mean * 252 - 0.03) / volatility), maxDrawdown: round(maxDrawdown),
  };
});
