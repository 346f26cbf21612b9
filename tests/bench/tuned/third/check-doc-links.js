const { files } = await callTool('docs:readFiles', { glob: '**/*.md', ref: 'main' });
const slug = (heading) => heading.trim().toLowerCase().replace(/[^\w\s-]/g, '').replace(/\s/g, '-');
const anchors = new Map(files.map((f) => {
  const text = f.content.replace(/```[\s\S]*?```/g, '');
  return [f.path, new Set([...text.matchAll(/^#{1,6} (.+)$/gm)].map((m) => slug(m[1])))];
}));
function resolve(from, relative) {
  const parts = from.split('/').slice(0, -1);
  for (const part of relative.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts.join('/');
}
const broken = [];
let checked = 0;
for (const file of files) {
  file.content.split('\n').forEach((line, i) => {
    for (const [, href] of line.matchAll(/\[[^\]]*\]\(([^)\s]+)\)/g)) {
      if (/^(https?|mailto):/.test(href)) continue;
      checked++;
      const [path, anchor] = href.split('#');
      const target = anchors.get(path ? resolve(file.path, path) : file.path);
      if (!target) broken.push(`${file.path}:${i + 1} no such file ${href}`);
      else if (anchor && !target.has(anchor)) broken.push(`${file.path}:${i + 1} no such heading ${href}`);
    }
  });
}
return { files: files.length, checked, brokenCount: broken.length, broken: broken.slice(0, 40) };
