// User asked: are the translations ready to ship? Check each language for missing strings, broken placeholders and overlong buttons.
const project = await callTool('i18n:get-project', { id: 'prj_web' });
const { catalogs } = await callTool('i18n:export-catalogs', { projectId: project.id, format: 'nested-json' });

function flatten(obj, prefix = '', out = {}) {
  for (const [key, value] of Object.entries(obj)) {
    const path = prefix ? `${prefix}.${key}` : key;
    if (value && typeof value === 'object') flatten(value, path, out);
    else out[path] = value;
  }
  return out;
}
const placeholders = text => (text.match(/\{\w+\}/g) ?? []).sort().join(' ');

const source = flatten(catalogs[project.sourceLocale]);
const sourceKeys = Object.keys(source);
const gapsByArea = {};

const locales = project.locales.filter(l => l.enabled && l.code !== project.sourceLocale).map(({ code, reviewer }) => {
  const target = flatten(catalogs[code] ?? {});
  const missing = [], untranslated = [], broken = [], longButtons = [];

  for (const key of sourceKeys) {
    const text = target[key];
    if (!text?.trim()) {
      missing.push(key);
      const [area] = key.split('.');
      gapsByArea[area] = (gapsByArea[area] ?? 0) + 1;
      continue;
    }
    if (text === source[key]) untranslated.push(key);
    const expected = placeholders(source[key]);
    const found = placeholders(text);
    if (expected !== found) broken.push({ key, expected, found });
    if (key.endsWith('Button') && text.length > Math.max(24, source[key].length * 1.5)) longButtons.push(key);
  }

  const coverage = 100 * (1 - (missing.length + untranslated.length) / sourceKeys.length);
  return {
    code,
    reviewer,
    ready: coverage >= 95 && broken.length === 0,
    coverage: `${coverage.toFixed(1)}%`,
    missing: missing.length,
    untranslated: untranslated.length,
    obsolete: Object.keys(target).filter(key => !(key in source)).length,
    brokenPlaceholders: broken.length,
    examples: broken.slice(0, 4),
    longButtons: longButtons.slice(0, 5),
  };
});

return { sourceStrings: sourceKeys.length, locales, worstAreas: Object.entries(gapsByArea).sort(([, a], [, b]) => b - a).slice(0, 3) };
