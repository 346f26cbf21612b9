import { refuseOthers } from './error.js';
import type { Rulings } from './options.js';
import type { Ruling } from './schema.js';

/** Rulings in their long form. */
export function listRulings(given: Rulings | Ruling[]): Ruling[] {
  if (Array.isArray(given)) return given;
  if (typeof given !== 'object') throw new TypeError('rulings must be a list, or an object such as { approve: [id] }');
  const { approve = [], deny = [], answer = {}, fail = {}, rulings = [], ...others } = given;
  refuseOthers(others);
  for (const [name, ids] of Object.entries({ approve, deny })) {
    if (!Array.isArray(ids) || !ids.every(Number.isInteger)) throw new TypeError(`${name} must be a list of the ids of pending calls`);
  }
  return [
    ...approve.map(id => ({ id, action: 'approve' as const })),
    ...deny.map(id => ({ id, action: 'deny' as const })),
    ...Object.entries(answer).map(([id, value]) => ({ id: Number(id), action: 'answer' as const, value })),
    ...Object.entries(fail).map(([id, message]) => ({ id: Number(id), action: 'fail' as const, message })),
    ...rulings,
  ];
}
