const { results: contacts } = await callTool('crm:listContacts', { limit: 500, archived: false });
const normEmail = (email) => email?.trim().toLowerCase().replace(/\+[^@]*@/, '@');
const normPhone = (phone) => phone?.replace(/\D/g, '').slice(-10);
const groups = [];
const groupByKey = new Map();
for (const contact of contacts) {
  const keys = [normEmail(contact.properties.email), normPhone(contact.properties.phone)].filter(Boolean);
  let group = keys.map((k) => groupByKey.get(k)).find(Boolean);
  if (!group) {
    group = [];
    groups.push(group);
  }
  group.push(contact);
  keys.forEach((k) => groupByKey.set(k, group));
}
const filled = (c) => Object.values(c.properties).filter((v) => v !== null && v !== '').length;
const merges = groups.filter((g) => g.length > 1).map((group) => {
  const [keep, ...rest] = [...group]
    .sort((a, b) => filled(b) - filled(a) || new Date(b.updatedAt) - new Date(a.updatedAt));
  return {
    keep: keep.id,
    merge: rest.map((c) => c.id),
    gains: Object.keys(keep.properties).filter((f) => !keep.properties[f] && rest.some((c) => c.properties[f])),
    ownerConflict: new Set(group.map((c) => c.owner.id)).size > 1,
  };
});
return { scanned: contacts.length, duplicateGroups: merges.length, merges: merges.slice(0, 25) };
