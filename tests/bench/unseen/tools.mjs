import { largeResults } from './results-large.mjs';
import { mediumResults } from './results-medium.mjs';
import { smallResults } from './results-small.mjs';

/**
 * Each tool's one result, the same whatever the arguments.
 * @returns {Record<string, unknown>}
 */
export function cannedResults() {
  return { ...smallResults(), ...mediumResults(), ...largeResults() };
}
