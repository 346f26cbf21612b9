// User asked: make a shopping list for next week's meal plan, grouped by aisle, leaving out what is already in the pantry.
const plan = await callTool('meals:get-plan', { weekOf: '2025-07-07' });
const meals = plan.entries.filter(e => e.recipeId);
const { recipes } = await callTool('meals:get-recipes', { ids: [...new Set(meals.map(e => e.recipeId))] });
const pantry = await callTool('pantry:list-items', {});

const conversions = { kg: [1000, 'g'], l: [1000, 'ml'], tbsp: [15, 'ml'], tsp: [5, 'ml'] };
function normalize({ name, quantity, unit }) {
  const [factor, base] = conversions[unit] ?? [1, unit];
  return { name: name.trim().toLowerCase(), amount: quantity * factor, unit: base };
}

const needed = new Map();
for (const meal of meals) {
  const recipe = recipes.find(r => r.id === meal.recipeId);
  if (!recipe) continue;
  for (const ingredient of recipe.ingredients.filter(i => !i.optional)) {
    const { name, amount, unit } = normalize(ingredient);
    const item = needed.get(name) ?? { amount: 0, unit, aisle: ingredient.aisle, usedIn: new Set() };
    item.amount += amount * (meal.servings / recipe.servings);
    item.usedIn.add(recipe.title);
    needed.set(name, item);
  }
}

const expired = [];
for (const stocked of pantry.items) {
  if (stocked.expiresOn && stocked.expiresOn < plan.weekOf) {
    expired.push(stocked.name);
    continue;
  }
  const { name, amount, unit } = normalize(stocked);
  if (needed.get(name)?.unit === unit) needed.get(name).amount -= amount;
}

const list = {};
const alreadyHave = [];
for (const [name, item] of needed) {
  if (item.amount <= 0) alreadyHave.push(name);
  else (list[item.aisle] ??= []).push(`${name}: ${Math.ceil(item.amount)} ${item.unit} (${[...item.usedIn].join(', ')})`);
}

return { meals: meals.length, list, alreadyHave, expired };
