import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const home = fileURLToPath(new URL('..', import.meta.url));

/** A folder that lasts as long as the test. */
export function scratch(t, parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, 'fuelcell-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs Node, and gives how it ended. One that hangs is killed. */
export function node(args, options) {
  return new Promise(resolve => {
    const done = (error, stdout, stderr) => resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr });
    execFile(process.execPath, args, { cwd: home, timeout: 120_000, killSignal: 'SIGKILL', ...options }, done);
  });
}

export const program = (code, ...flags) => node([...flags, '--input-type=module', '-e', code]);

export function deferred() {
  let resolve;
  return { promise: new Promise(it => (resolve = it)), resolve };
}

/** A journal store in memory, which refuses an append at the wrong index. */
export function memoryStore() {
  const runs = new Map();
  const read = async runId => runs.get(runId) ?? [];
  async function append(runId, index, lines) {
    const kept = runs.get(runId) ?? [];
    if (kept.length !== index) throw new Error('another worker has this run');
    runs.set(runId, [...kept, ...lines]);
  }
  return { read, append };
}
