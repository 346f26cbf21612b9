const contacts = await callTool('crm:contacts', {});
const byCity = {};
for (const contact of contacts) {
  (byCity[contact.address.city] ??= []).push({ ...contact, company: contact.company ?? 'none' });
}
return byCity;
