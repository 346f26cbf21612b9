const pages = await callTool('wiki:export', {});
const documents = [];
for (const page of pages.filter(page => !page.archived)) {
  const chunks = [];
  for (const paragraph of page.body.split('\n\n')) {
    const last = chunks.length - 1;
    if (last >= 0 && chunks[last].length + paragraph.length < 600) chunks[last] += '\n\n' + paragraph;
    else chunks.push(paragraph);
  }
  chunks.forEach((text, index) => {
    documents.push({ id: `${page.id}#${index}`, text, metadata: { title: page.title, space: page.space, index } });
  });
}
const { ok, taskId } = await callTool('search:upsert', { index: 'wiki', documents });
const characters = documents.reduce((sum, doc) => sum + doc.text.length, 0);
return { ok, taskId, chunks: documents.length, characters, lastId: documents.at(-1).id };
