// User asked: our emails keep landing in spam, so check SPF, DKIM and DMARC for every domain we send from.
const [{ domains }, { result: records }] = await Promise.all([
  callTool('mailer:list-domains', {}),
  callTool('dns:list-records', { per_page: 100 }),
]);

const lookup = (name, type) =>
  records.filter(r => r.name === name && r.type === type).map(r => r.content.replace(/^"|"$/g, ''));

const report = domains.map(({ domain, spfInclude, dkimSelectors, sentLast30Days }) => {
  const problems = [];
  if (lookup(domain, 'MX').length === 0) problems.push('No MX record');

  const spf = lookup(domain, 'TXT').filter(t => t.startsWith('v=spf1'));
  if (spf.length !== 1) {
    problems.push(`Expected one SPF record, found ${spf.length}`);
  } else {
    const terms = spf[0].split(/\s+/);
    if (!terms.includes(`include:${spfInclude}`)) problems.push(`SPF does not include ${spfInclude}`);
    if (!['-all', '~all'].includes(terms.at(-1))) problems.push(`SPF ends with permissive "${terms.at(-1)}"`);
  }

  for (const selector of dkimSelectors) {
    if (lookup(`${selector}._domainkey.${domain}`, 'CNAME').length === 0) problems.push(`DKIM selector ${selector} is missing`);
  }

  const [dmarc] = lookup(`_dmarc.${domain}`, 'TXT');
  const tags = dmarc ? Object.fromEntries(dmarc.split(';').map(part => part.trim().split('='))) : null;
  if (!tags) {
    problems.push('No DMARC record');
  } else {
    if (tags.p === 'none') problems.push('DMARC policy is monitor-only');
    if (Number(tags.pct ?? 100) < 100) problems.push(`DMARC covers only ${tags.pct}% of mail`);
    if (!tags.rua) problems.push('DMARC has no reporting address');
  }
  return { domain, sentLast30Days, dmarcPolicy: tags?.p ?? null, problems };
});

return {
  healthy: report.filter(d => d.problems.length === 0).map(d => d.domain),
  needsFixing: report.filter(d => d.problems.length > 0).sort((a, b) => b.sentLast30Days - a.sentLast30Days),
};
