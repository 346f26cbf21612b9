// Where paused runs and stored values stay on the server. Messages carry only their ids.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Journal, JournalStore } from '../options.js';

export interface ReadableJournalStore extends JournalStore {
  /** The run's lines in order, or none if it is unknown. */
  read(runId: string): PromiseLike<string[]> | string[];
}

export interface Journals {
  /** Keeps the journal of a run that has paused for the first time, or a record of state. */
  create(runId: string, lines: string[]): unknown;
  read(runId: string): PromiseLike<string[]> | string[];
  /** What to resume, so that all that follows is written ahead. */
  open(runId: string, lines: string[]): { journal: Journal; store?: JournalStore };
}

export function linesOf(journal: string): string[] {
  return journal.split('\n').filter(line => line !== '');
}

export function openJournals(place: string | ReadableJournalStore = defaultFolder()): Journals {
  if (typeof place !== 'string') {
    if (!place.append || !place.read) throw new TypeError('journals must be a folder, or a store with append and read');
    return {
      create: (runId, lines) => place.append(runId, 0, lines),
      read: runId => place.read(runId),
      open: (_runId, lines) => ({ journal: lines, store: place }),
    };
  }
  const fileOf = (runId: string) => join(place, `${runId}.journal`);
  return {
    async create(runId, lines) {
      await mkdir(place, { recursive: true, mode: 0o700 });
      await writeFile(fileOf(runId), `${lines.join('\n')}\n`, { flag: 'wx', mode: 0o600, flush: true });
    },
    read: runId => readFile(fileOf(runId), 'utf8').then(linesOf, error => (error.code === 'ENOENT' ? [] : Promise.reject(error))),
    open: runId => ({ journal: { file: fileOf(runId) } }),
  };
}

function defaultFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'fuelcell');
}
