// A transport for Mastra's code mode.
import type { CodeModeTransport } from '@mastra/core/tools' with { 'resolution-mode': 'import' };
import { type AdapterOptions, type GlobalTool, runWithGlobals } from './globals.js';
import { Sandbox } from './sandbox.js';

/** The second argument of `createCodeMode`. Mastra's timeout holds, unless `options.limits` has its own. */
export function createTransport(options: AdapterOptions = {}): CodeModeTransport {
  const sandbox = new Sandbox(options);
  return {
    requiresSandbox: false,
    async run({ program, toolIds, dispatch, timeout, abortSignal, onExternalCall, onExternalResult }) {
      const { sanitizeToolId } = await import('@mastra/core/tools');
      const globals = new Map<string, GlobalTool>();
      for (const name of toolIds) {
        const global = `external_${sanitizeToolId(name)}`;
        if (globals.has(global)) throw new Error(`the tools ${globals.get(global)?.name} and ${name} would both be ${global}`);
        const execute = async (args: unknown) => {
          const began = Date.now();
          onExternalCall?.(name, args);
          try {
            const result = await dispatch(name, args);
            onExternalResult?.(name, Date.now() - began);
            return result;
          } catch (error) {
            onExternalResult?.(name, Date.now() - began, error);
            throw error;
          }
        };
        globals.set(global, { name, global, execute });
      }
      const limits = { timeoutMs: timeout, ...options.limits };
      const { report, error } = await runWithGlobals(sandbox, program, [...globals.values()], { limits, signal: abortSignal });
      const logs = report.console.map(line => line.text);
      return error ? { success: false, error, logs } : { success: true, result: report.value, logs };
    },
  };
}
