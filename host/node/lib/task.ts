// Splits a run's options into the JSON for Rust and the functions that stay here.
import { RunListener, type Hooks } from './listener.js';
import { wellFormed } from './encode.js';
import { refuseOthers } from './error.js';
import type { Attendance, Journal, ResumeOptions, Resumption, RunOptions } from './options.js';
import { listRulings } from './rulings.js';
import { Toolbox, type ToolOptions } from './tools.js';

export type Task = [task: object, listener: RunListener];

export function newRun(hooks: Hooks, code: string, given: RunOptions<any>): Task {
  const { tools, fallback, level, limits, timeZone, globals, prelude, state, seed, ...rest } = given;
  const own = withTools(hooks, { tools, fallback });
  const request = {
    code: wellFormed(code),
    prelude: prelude && wellFormed(prelude),
    tools: own?.toolbox.described,
    level,
    limits,
    timeZone,
    globals,
    state,
    seed,
  };
  return [{ request, options: attendance(rest) }, new RunListener(own ?? hooks, rest)];
}

export function resumedRun(hooks: Hooks, journal: Journal, { tools, fallback, ...given }: ResumeOptions<any>): Task {
  const own = withTools(hooks, { tools, fallback });
  return [{ ...resumption(journal, given), tools: own?.toolbox.described }, new RunListener(own ?? hooks, given)];
}

export function attendance(given: Attendance): object {
  const { signal: _signal, context: _context, onEvent, attend, store, record, journalFile, ...others } = given;
  refuseOthers(others, '', ' for one run');
  return { events: onEvent && true, attend: attend && true, store: store && true, record, journalFile };
}

export function resumption(journal: Journal, given: Resumption): object {
  const { approve, deny, answer, fail, rulings, approveAll, trust, ...rest } = given;
  const ruled = { ...attendance(rest), rulings: listRulings({ approve, deny, answer, fail, rulings }), approveAll, trust };
  if (typeof journal === 'string') return { journal, options: ruled };
  if (Array.isArray(journal)) return { journal: journal.map(line => `${line}\n`).join(''), options: ruled };
  const journalFile = (journal as { file?: string } | undefined)?.file;
  if (typeof journalFile !== 'string') throw new TypeError('a journal is its text, a list of its lines, or { file }');
  return { options: { ...ruled, journalFile } };
}

function withTools(hooks: Hooks, own: ToolOptions<any>): Hooks | undefined {
  return (own.tools || own.fallback) && { ...hooks, toolbox: new Toolbox(own, hooks.toolbox) };
}
