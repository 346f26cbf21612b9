// What every front is given: tools with their results, a script for each feature, and the answers.
import { cannedResults } from '../workloads/tools.mjs';

const PAGES = 10;
const SUM = 'return orders.reduce((sum, order) => sum + order.cents, 0);';
const WORDS = `list get create update delete open close send read issue file user message channel invoice comment
  branch event record project report team customer payment folder label task calendar contact ticket`.split(/\s+/);

const scripts = {
  tools: `const orders = await callTool('shop:orders', {});\n${SUM}`,
  setup: `store('orders', await callTool('shop:orders', {}));`,
  state: `const orders = load('orders');\nstore('open', orders.filter(order => order.status === 'open'));\n${SUM}`,
  journal: `const orders = [];
    for (let page = 0; page < ${PAGES}; page++) orders.push(...await callTool('shop:page', { page }));\n${SUM}`,
  ruling: `const orders = await callTool('shop:orders', {});
    await callTool('shop:refund', { ids: orders.filter(order => order.status === 'open').map(order => order.id) });\n${SUM}`,
};

export function makeCase({ orderCount, toolCount }) {
  const page = cannedResults()['orders:list1k'].slice(0, orderCount / PAGES);
  const orders = Array.from({ length: PAGES }, () => page).flat();
  let seed = 1;
  const words = length => Array.from({ length }, () => WORDS[(seed = (seed * 48271) % 2147483647) % WORDS.length]);
  const tool = (name, description, properties, result = []) => ({ name, description, inputSchema: { type: 'object', properties }, result });
  const tools = [
    tool('orders', 'Lists all orders', {}, orders),
    tool('page', 'Lists one page of the orders', { page: { type: 'integer' } }, page),
    tool('refund', 'Refunds the payment of some orders', { ids: { type: 'array', items: { type: 'integer' } } }),
  ];
  while (tools.length < toolCount) tools.push(tool([...words(2), tools.length].join('_'), words(20).join(' '), { id: { type: 'string' } }));
  const total = orders.reduce((sum, order) => sum + order.cents, 0);
  return { tools, scripts, total, query: 'refund the payment of a customer', best: 'shop:refund' };
}
