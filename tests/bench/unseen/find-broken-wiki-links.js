// User asked: help me clean up the wiki by finding broken internal links and stale pages that nobody links to or reads.
const [{ pages }, analytics] = await Promise.all([
  callTool('wiki:export-pages', { format: 'markdown', includeArchived: true }),
  callTool('wiki:get-page-views', { period: '90d' }),
]);
const views = Object.fromEntries(analytics.rows.map(r => [r.path, r.views]));
const slugify = text => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');

function resolve(from, href) {
  if (!href) return from;
  if (href.startsWith('/')) return href;
  const parts = from.split('/').slice(0, -1);
  for (const segment of href.split('/')) {
    if (segment === '..') parts.pop();
    else if (segment !== '.') parts.push(segment);
  }
  return parts.join('/');
}

const index = new Map();
for (const page of pages) {
  const text = page.markdown.replace(/```[\s\S]*?```/g, '');
  const anchors = new Set(Array.from(text.matchAll(/^#{1,6}\s+(.+)$/gm), m => slugify(m[1])));
  index.set(page.path, { ...page, text, anchors, inbound: 0 });
}

const live = [...index.values()].filter(p => !p.archived);
const broken = [];
let checked = 0;
for (const page of live) {
  for (const [, label, href] of page.text.matchAll(/\[([^\]]+)\]\(([^)\s]+)\)/g)) {
    if (/^(https?|mailto):/.test(href)) continue;
    checked++;
    const [path, anchor] = href.split('#');
    const target = index.get(resolve(page.path, path));
    if (target && target !== page) target.inbound++;

    let reason = null;
    if (!target) reason = 'missing page';
    else if (target.archived) reason = 'archived page';
    else if (anchor && !target.anchors.has(anchor)) reason = 'missing heading';
    if (reason) broken.push({ page: page.path, owner: page.owner ?? 'unowned', label, href, reason, views: views[page.path] ?? 0 });
  }
}

const countBy = (items, key) => items.reduce((acc, item) => ({ ...acc, [item[key]]: (acc[item[key]] ?? 0) + 1 }), {});

return {
  pages: live.length,
  linksChecked: checked,
  byReason: countBy(broken, 'reason'),
  byOwner: countBy(broken, 'owner'),
  fixFirst: broken.sort((a, b) => b.views - a.views).slice(0, 12),
  orphans: live.filter(p => p.inbound === 0).map(p => p.path),
  archiveCandidates: live.filter(p => p.inbound <= 1 && (views[p.path] ?? 0) < 10 && p.updatedAt < '2025-01-01').map(p => p.path),
};
