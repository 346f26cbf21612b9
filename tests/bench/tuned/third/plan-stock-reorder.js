const { orders } = await callTool('shop:listOrders', { created_at_min: '2025-05-01', status: 'any' });
const { products } = await callTool('shop:listProducts', { include: 'inventory_levels' });
// Demand per day, with the last two weeks weighted as much as the whole sixty days.
const demand = {};
for (const order of orders) {
  if (order.test || order.cancelled_at) continue;
  const weight = 0.5 / 60 + (order.created_at >= '2025-06-16T12' ? 0.5 / 14 : 0);
  for (const { sku, quantity } of order.line_items) {
    if (sku) demand[sku] = (demand[sku] ?? 0) + quantity * weight;
  }
}
const lines = products
  .filter((p) => p.status === 'active')
  .flatMap((p) => p.variants.map((v) => {
    const stock = v.inventory_levels.reduce((n, l) => n + l.available + l.incoming, 0);
    const perDay = demand[v.sku] ?? 0;
    const quantity = Math.ceil((perDay * 60 - stock) / 6) * 6;
    return { vendor: p.vendor, sku: v.sku, stock, daysLeft: stock / perDay, quantity, cost: quantity * Number(v.cost) };
  }))
  .filter((l) => l.daysLeft < 30)
  .sort((a, b) => a.daysLeft - b.daysLeft);
const purchaseOrders = {};
for (const { vendor, quantity, cost } of lines) {
  purchaseOrders[vendor] ??= { skus: 0, units: 0, cost: 0 };
  purchaseOrders[vendor].skus += 1;
  purchaseOrders[vendor].units += quantity;
  purchaseOrders[vendor].cost = Math.round((purchaseOrders[vendor].cost + cost) * 100) / 100;
}
return {
  purchaseOrders,
  mostUrgent: lines.slice(0, 15).map((l) => `${l.sku}: ${Math.floor(l.daysLeft)} days left, order ${l.quantity}`),
};
