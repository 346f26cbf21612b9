const baskets = await callTool('till:baskets', { week: '2026-W11' });
const itemCounts = new Map();
const pairCounts = new Map();
for (const basket of baskets) {
  const items = [...new Set(basket.items)].sort();
  for (let i = 0; i < items.length; i++) {
    itemCounts.set(items[i], (itemCounts.get(items[i]) ?? 0) + 1);
    for (let j = i + 1; j < items.length; j++) {
      const key = `${items[i]}|${items[j]}`;
      pairCounts.set(key, (pairCounts.get(key) ?? 0) + 1);
    }
  }
}
const pairs = [...pairCounts].filter(([, count]) => count >= 5).map(([key, count]) => {
  const [a, b] = key.split('|');
  return { a, b, count, lift: (count * baskets.length) / (itemCounts.get(a) * itemCounts.get(b)) };
});
pairs.sort((x, y) => y.lift - x.lift || y.count - x.count);
return pairs.slice(0, 15).map(p => ({ ...p, lift: Number(p.lift.toFixed(2)) }));
