// User asked: using the last four weeks of sales, work out what we need to reorder from each supplier and what will run out first.
const WINDOW_DAYS = 28;
const SAFETY_DAYS = 7;
const COVER_DAYS = 30;

const [{ products }, { suppliers }, { purchaseOrders }, { orders }] = await Promise.all([
  callTool('erp:list-products', { include: 'levels' }),
  callTool('erp:list-suppliers', {}),
  callTool('erp:list-purchase-orders', { received: false }),
  callTool('shop:list-orders', { createdAfter: '2025-06-02T12:00:00Z' }),
]);

const sold = new Map();
for (const order of orders) {
  if (order.status === 'cancelled') continue;
  for (const { sku, quantity, refundedQuantity } of order.lineItems) {
    sold.set(sku, (sold.get(sku) ?? 0) + quantity - refundedQuantity);
  }
}

const incoming = new Map();
for (const line of purchaseOrders.filter(po => po.status !== 'cancelled').flatMap(po => po.lines)) {
  incoming.set(line.sku, (incoming.get(line.sku) ?? 0) + line.ordered - line.received);
}

const supplierById = Object.fromEntries(suppliers.map(s => [s.id, s]));
const round = n => Math.round(n * 100) / 100;
const reorder = [];
const deadStock = [];

for (const product of products.filter(p => p.status === 'active')) {
  const { sku, title, supplierId, unitCost, casePack } = product;
  const available = product.levels.reduce((sum, l) => sum + Math.max(0, l.onHand - l.reserved), 0);
  const perDay = (sold.get(sku) ?? 0) / WINDOW_DAYS;
  if (perDay === 0) {
    if (available > 0) deadStock.push({ sku, value: available * unitCost });
    continue;
  }
  const { leadTimeDays } = supplierById[supplierId];
  const position = available + (incoming.get(sku) ?? 0);
  if (position > perDay * (leadTimeDays + SAFETY_DAYS)) continue;

  const shortfall = perDay * (leadTimeDays + SAFETY_DAYS + COVER_DAYS) - position;
  const quantity = Math.ceil(shortfall / casePack) * casePack;
  reorder.push({ sku, title, supplierId, quantity, cost: round(quantity * unitCost), daysLeft: Math.floor(available / perDay), leadTimeDays });
}

const drafts = suppliers.map(s => {
  const lines = reorder.filter(r => r.supplierId === s.id);
  const total = round(lines.reduce((sum, l) => sum + l.cost, 0));
  return { supplier: s.name, lines: lines.length, total, belowMinimum: total < s.minimumOrder };
}).filter(d => d.lines > 0).sort((a, b) => b.total - a.total);

return {
  skusToReorder: reorder.length,
  totalCost: round(drafts.reduce((sum, d) => sum + d.total, 0)),
  outBeforeDelivery: reorder.filter(r => r.daysLeft < r.leadTimeDays).length,
  mostUrgent: [...reorder].sort((a, b) => a.daysLeft - b.daysLeft).slice(0, 10),
  drafts,
  deadStock: { skus: deadStock.length, value: round(deadStock.reduce((sum, d) => sum + d.value, 0)) },
};
