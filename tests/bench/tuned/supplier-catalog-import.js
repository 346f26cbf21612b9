const { items } = await callTool('supplier:catalog', { supplier: 'harbour-wholesale' });
const markup = { home: 1.4, office: 1.3, outdoor: 1.55 };
const products = items
  .filter(item => !item.discontinued)
  .map(item => ({
    sku: item.sku.toUpperCase(),
    title: item.name,
    category: item.category,
    price: { cents: Math.round(item.costCents * markup[item.category]), currency: 'EUR' },
    quantity: item.stock,
    status: item.stock > 0 ? 'active' : 'sold_out',
    colors: item.colors,
  }));
const job = await callTool('store:bulkUpsert', { matchOn: 'sku', products });
const soldOut = products.filter(p => p.status === 'sold_out').length;
return { ...job, sent: products.length, skipped: items.length - products.length, soldOut };
