const strings = await callTool('i18n:strings', { project: 'desktop' });
const markup = text => (text.match(/\{\w+\}|<\/?\w+/g) ?? []).sort().join(' ');
const problems = [];
for (const { key, source, translations } of strings) {
  const expected = markup(source);
  for (const [locale, text] of Object.entries(translations)) {
    if (!text.trim()) problems.push({ key, locale, issue: 'missing', source });
    else if (markup(text) !== expected) problems.push({ key, locale, issue: 'placeholders or tags', source, text });
    else if ([...text].length > [...source].length * 1.5) problems.push({ key, locale, issue: 'too long', text });
  }
}
const byLocale = {};
for (const { locale } of problems) byLocale[locale] = (byLocale[locale] ?? 0) + 1;
return { checked: strings.length, byLocale, examples: problems.slice(0, 20) };
