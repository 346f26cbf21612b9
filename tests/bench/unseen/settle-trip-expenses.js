// User asked: work out who owes whom after our trip, in euros, with as few transfers as possible.
const { group, expenses } = await callTool('trip:list-expenses', { groupId: 'grp_77' });
const { rates } = await callTool('fx:get-rates', { base: group.currency });

const balances = Object.fromEntries(group.members.map(m => [m, 0]));
const byCategory = {};
for (const expense of expenses.filter(e => !e.deletedAt)) {
  const rate = expense.currency === group.currency ? 1 : rates[expense.currency];
  if (!rate) throw new Error(`No exchange rate for ${expense.currency}`);
  const cents = Math.round((parseFloat(expense.amount) / rate) * 100);
  const people = expense.splitBetween ?? group.members;
  const share = Math.floor(cents / people.length);
  balances[expense.paidBy] += cents;
  people.forEach((person, i) => {
    balances[person] -= share + (i < cents % people.length ? 1 : 0);
  });
  byCategory[expense.category] = (byCategory[expense.category] || 0) + cents;
}

const side = sign => Object.entries(balances)
  .map(([id, cents]) => ({ id, left: cents * sign }))
  .filter(p => p.left > 0)
  .sort((a, b) => b.left - a.left);
const creditors = side(1);
const debtors = side(-1);
const euros = cents => `€${(cents / 100).toFixed(2)}`;

const transfers = [];
while (creditors.length && debtors.length) {
  const amount = Math.min(creditors[0].left, debtors[0].left);
  transfers.push({ from: debtors[0].id, to: creditors[0].id, amount: euros(amount) });
  creditors[0].left -= amount;
  debtors[0].left -= amount;
  if (creditors[0].left === 0) creditors.shift();
  if (debtors[0].left === 0) debtors.shift();
}

return {
  trip: group.name,
  total: euros(Object.values(byCategory).reduce((a, b) => a + b, 0)),
  byCategory: Object.fromEntries(Object.entries(byCategory).map(([k, v]) => [k, euros(v)])),
  transfers,
};
