// @ts-check
// Writes ../data/<locale>.tsv from the CLDR data inside Node 24: `node guest/intl/generate/main.mjs`.
// A table has sorted `key<TAB>value` rows, and leaves out those that it shares with en-US.
import { writeFileSync } from 'node:fs';
import { dateRows } from './dates.mjs';
import { numberRows } from './numbers.mjs';
import { wordRows } from './words.mjs';
import { zoneNameRows, zoneRows } from './zones.mjs';

/** @typedef {Iterable<[key: string, value: string]>} Rows */

const VARIANTS = ['de-DE', 'en-AU', 'en-CA', 'en-GB', 'en-IN', 'es-ES', 'fr-FR', 'ja-JP', 'pt-BR', 'sv-SE'];

/** @param {string} locale */
function rowsOf(locale) {
  const words = locale.startsWith('en-') ? wordRows(locale) : [];
  return [...numberRows(locale), ...dateRows(locale), ...zoneNameRows(locale), ...words];
}

/** @param {string} locale @param {Rows} rows */
function write(locale, rows) {
  const lines = [...rows].map(([key, value]) => `${key}\t${value}\n`);
  writeFileSync(new URL(`../data/${locale}.tsv`, import.meta.url), lines.sort().join(''));
}

// An empty value means "none", which en-US says by having no row.
const base = new Map([...rowsOf('en-US'), ...zoneRows()].filter(([, value]) => value));
write('en-US', base);
for (const locale of VARIANTS) {
  write(locale, rowsOf(locale).filter(([key, value]) => value !== (base.get(key) ?? '')));
}
