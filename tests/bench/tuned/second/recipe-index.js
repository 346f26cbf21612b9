const recipes = await callTool('recipes:list', { limit: 500 });
const animalProducts = ['butter', 'yogurt', 'eggs'];
const documents = recipes.filter(r => r.published).map(r => ({
  id: `recipe-${r.id}`,
  title: r.title,
  slug: r.title.toLowerCase().replace(/[^a-z0-9]+/g, '-'),
  totalMinutes: r.prepMinutes + r.cookMinutes,
  vegan: !r.ingredients.some(i => animalProducts.includes(i.name)),
  ingredients: r.ingredients.map(i => `${i.grams} g ${i.name}`),
  body: r.steps.map((step, i) => `${i + 1}. ${step}`).join('\n'),
}));
const task = await callTool('search:upsert', { index: 'recipes', primaryKey: 'id', documents });
return {
  ...task,
  indexed: documents.length,
  skippedDrafts: recipes.length - documents.length,
  vegan: documents.filter(d => d.vegan).length,
};
