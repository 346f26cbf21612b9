// Splits a run's options into the JSON for Rust and the functions that stay here.
import { Attendant, type Hooks } from './attendant.js';
import { wellFormed } from './encode.js';
import { refuseOthers } from './error.js';
import type { Attendance, Journal, ResumeOptions, Resumption, Rulings, RunOptions } from './options.js';
import type { Ruling } from './schema.js';
import { Toolbox, type ToolOptions } from './tools.js';

export type Task = [task: object, attendant: Attendant];

/** Rust refuses by name what is left in `others` and is no field of a request. */
export function newRun(hooks: Hooks, code: string, { tools, fallback, ...given }: RunOptions<any>): Task {
  const own = withTools(hooks, { tools, fallback });
  const { options, others } = attendance(given);
  const prelude = given.prelude && wellFormed(given.prelude);
  const request = { ...others, code: wellFormed(code), prelude, tools: own?.toolbox.described };
  return [{ request, options }, new Attendant(own ?? hooks, given)];
}

export function resumedRun(hooks: Hooks, journal: Journal, { tools, fallback, ...given }: ResumeOptions<any>): Task {
  const own = withTools(hooks, { tools, fallback });
  return [{ ...resumption(journal, given), tools: own?.toolbox.described }, new Attendant(own ?? hooks, given)];
}

export function attendance(given: Attendance): { options: object; others: object } {
  const { signal: _signal, context: _context, onEvent, attend, store, record, journalFile, ...others } = given;
  return { options: { events: onEvent && true, attend: attend && true, store: store && true, record, journalFile }, others };
}

export function resumption(journal: Journal, given: Resumption): object {
  const { approve, deny, answer, fail, rulings, approveAll, trust, ...rest } = given;
  const { options, others } = attendance(rest);
  refuseOthers(others);
  const ruled = { ...options, rulings: listRulings({ approve, deny, answer, fail, rulings }), approveAll, trust };
  if (typeof journal === 'string') return { journal, options: ruled };
  if (Array.isArray(journal)) return { journal: journal.map(line => `${line}\n`).join(''), options: ruled };
  const journalFile = (journal as { file?: string } | undefined)?.file;
  if (typeof journalFile !== 'string') throw new TypeError('a journal is its text, a list of its lines, or { file }');
  return { options: { ...ruled, journalFile } };
}

export function listRulings({ approve = [], deny = [], answer = {}, fail = {}, rulings = [], ...others }: Rulings): Ruling[] {
  refuseOthers(others);
  return [
    ...approve.map(id => ({ id, action: 'approve' as const })),
    ...deny.map(id => ({ id, action: 'deny' as const })),
    ...Object.entries(answer).map(([id, value]) => ({ id: Number(id), action: 'answer' as const, value })),
    ...Object.entries(fail).map(([id, message]) => ({ id: Number(id), action: 'fail' as const, message })),
    ...rulings,
  ];
}

function withTools(hooks: Hooks, own: ToolOptions<any>): Hooks | undefined {
  return (own.tools || own.fallback) && { ...hooks, toolbox: new Toolbox(own, hooks.toolbox) };
}
