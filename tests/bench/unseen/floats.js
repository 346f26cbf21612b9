const quotes = await callTool('market:quotes', {});
const symbols = [...new Set(quotes.map(quote => quote.symbol))];
return symbols.map(symbol => {
  const own = quotes.filter(quote => quote.symbol === symbol);
  const prices = own.map(quote => quote.close * quote.rate);
  const totalWeight = own.reduce((sum, quote) => sum + quote.weight, 0);
  const average = own.reduce((sum, quote, i) => sum + prices[i] * quote.weight, 0) / totalWeight;
  return { symbol, average: Number(average.toFixed(4)), low: Math.min(...prices), high: Math.max(...prices) };
});
