const contacts = await callTool('crm:contacts', {});
const members = contacts
  .filter(contact => contact.optedIn)
  .map(({ id, name, email, company, address }) => ({
    externalId: id,
    email: email.toLowerCase(),
    fields: { name, company, city: address.city },
  }));
const { accepted } = await callTool('mailer:import', { list: 'newsletter', members });
return { accepted, sent: members.length };
