import { wellFormed } from '../encode.js';

/** Takes off Enclave's own wrapper, which a script may bring and whose name is reserved here. Positions stay. */
export function unwrap(code: string): string {
  const [, opening, body] = /^(\s*async function __ag_main\(\)\s*\{)([^]*)\};?$/.exec(wellFormed(code).trimEnd()) ?? [];
  return opening ? opening.replace(/\S/g, ' ') + body : wellFormed(code);
}
