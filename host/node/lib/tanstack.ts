// An isolate driver for TanStack AI's code mode.
import type { ExecutionResult, IsolateDriver } from '@tanstack/ai-code-mode' with { 'resolution-mode': 'import' };
import { type AdapterOptions, runWithGlobals } from './globals.js';
import { Sandbox } from './sandbox.js';
import type { ConsoleLine } from './schema.js';

/** The prefixes from which TanStack reads a line's level. */
const PREFIXES: Record<ConsoleLine['level'], string> = { log: '', debug: '', info: 'INFO: ', warn: 'WARN: ', error: 'ERROR: ' };

/** The `driver` of `createCodeMode`. TanStack's timeout and memory limit hold, unless `options.limits` has its own. */
export function createIsolateDriver(options: AdapterOptions = {}): IsolateDriver {
  const sandbox = new Sandbox(options);
  return {
    async createContext({ bindings, timeout, memoryLimit }) {
      const disposal = new AbortController();
      const globals = Object.entries(bindings).map(([name, binding]) => ({
        name,
        global: name,
        execute: async (args: unknown) => binding.execute(args),
      }));
      const limits = { timeoutMs: timeout, maxMemoryBytes: memoryLimit && Math.ceil(memoryLimit * 2 ** 20), ...options.limits };
      return {
        async execute<T>(code: string): Promise<ExecutionResult<T>> {
          const { report, error } = await runWithGlobals(sandbox, code, globals, { limits, signal: disposal.signal });
          const logs = report.console.map(({ level, text }) => PREFIXES[level] + text);
          return error ? { success: false, error, logs } : { success: true, value: report.value as T, logs };
        },
        dispose: async () => disposal.abort(),
      };
    },
  };
}
