// @ts-check
// Time zone aliases and names. The offsets themselves come from jiff's copy of the tz database.
import { readFileSync } from 'node:fs';
import { threeLetterCodes } from './numbers.mjs';

const [FIRST_YEAR, LAST_YEAR] = [1970, 2030];

/** @param {string} locale @param {string} timeZone @param {'short' | 'long' | 'longOffset'} timeZoneName */
function namer(locale, timeZone, timeZoneName) {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, year: 'numeric' });
  return (/** @type {number} */ time) => format.formatToParts(time).find(p => p.type === 'timeZoneName')?.value ?? '';
}

/**
 * Looks back for as long as a zone has kept to two offsets and one name for each.
 * @param {string} zone
 * @returns {{since: number, seasons: [minutes: number, sample: number][]}} Each offset, and a time that has it.
 */
function history(zone) {
  const [offsetAt, nameAt] = [namer('en-US', zone, 'longOffset'), namer('en-US', zone, 'long')];
  /** @type {Map<number, number>} */
  let seasons = new Map();
  for (let year = LAST_YEAR; ; year--) {
    const seen = new Map(seasons);
    let steady = year >= FIRST_YEAR;
    for (let month = 0; steady && month < 12; month++) {
      const time = Date.UTC(year, month, 1);
      const [, sign, hours, rest] = offsetAt(time).split(/([+-])|:/).filter(Boolean);
      const minutes = Number(sign + 1) * (Number(hours) * 60 + Number(rest));
      if (!seen.has(minutes)) seen.set(minutes, time);
      steady = seen.size <= 2 && nameAt(seen.get(minutes) ?? time) === nameAt(time);
    }
    if (!steady) return { since: year + 1, seasons: [...seasons].sort(([a], [b]) => a - b) };
    seasons = seen;
  }
}

/** The name that Node resolves a zone to, if it has one that can stand in for it. @param {string} timeZone */
function canonical(timeZone) {
  try {
    const zone = new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone;
    // A few aliases, such as Etc/Greenwich, resolve to UTC and yet are not shown as UTC.
    return namer('en-US', zone, 'short')(0) === namer('en-US', timeZone, 'short')(0) ? zone : undefined;
  } catch {
    return undefined;
  }
}

const tzdata = readFileSync('/usr/share/zoneinfo/tzdata.zi', 'utf8');
const ianaNames = [...tzdata.matchAll(/^(?:Z|L \S+) (\S+)/gm)].map(match => match[1]);
// ICU also knows some abbreviations, such as PST.
const ALIASES = new Map([...ianaNames, ...threeLetterCodes(), '+00:00'].map(name => [name, canonical(name)]));
const ZONES = new Map([...new Set(ALIASES.values())].flatMap(zone => (zone ? [[zone, history(zone)]] : [])));

/** @returns {import('./main.mjs').Rows} */
export function* zoneRows() {
  for (const [name, zone] of ALIASES) if (zone && zone !== name) yield [`zone-alias/${name.toLowerCase()}`, zone];
  for (const [zone, { since, seasons }] of ZONES) yield [`zone/${zone}`, [since, ...seasons.map(([minutes]) => minutes)].join('|')];
}

/** @param {string} locale @returns {import('./main.mjs').Rows} */
export function* zoneNameRows(locale) {
  const [east, west] = ['+01:00', '-01:00'].map(zone => namer(locale, zone, 'longOffset')(0).replace('01:00', ''));
  yield ['zone-offset', `${east}|${west}`];
  for (const [zone, { seasons }] of ZONES) {
    const widths = locale.startsWith('en-') || zone === 'UTC' ? /** @type {const} */ (['short', 'long']) : /** @type {const} */ (['short']);
    for (const width of widths) {
      const nameAt = namer(locale, zone, width);
      // A season with no name is shown as its offset.
      const names = seasons.map(([, time]) => nameAt(time)).map(name => (/\d/.test(name) ? '' : name));
      yield [`zone-${width}/${zone}`, names.some(Boolean) ? names.join('|') : ''];
    }
  }
}
