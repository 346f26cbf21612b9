// Runs a script whose tools are global functions, as TanStack AI and Mastra have them.
import { preferNumbers } from './decode.js';
import { exposed } from './error.js';
import type { Limits, Report, SandboxOptions } from './options.js';
import type { Sandbox } from './sandbox.js';
import type { ToolFunction } from './tools.js';

/**
 * A sandbox's options, less those that a framework rules out: it brings the tools, and has no way
 * to pause a run.
 */
export type AdapterOptions = Omit<SandboxOptions, 'tools' | 'fallback' | 'mcp' | 'ask' | 'consent'>;

export interface GlobalTool {
  /** The name that the policy and the report know. */
  name: string;
  global: string;
  execute(args: unknown): Promise<unknown>;
}

export interface Outcome {
  report: Report;
  error?: { name: string; message: string; code?: string; line?: number };
}

export async function runWithGlobals(
  sandbox: Sandbox,
  code: string,
  globals: GlobalTool[],
  options: { limits: Limits; signal?: AbortSignal | undefined },
): Promise<Outcome> {
  // Both frameworks pass values to `JSON.stringify`, which throws for a BigInt.
  const plain = (value: unknown) => preferNumbers(value, String);
  const bind = (it: GlobalTool): [string, ToolFunction] => [it.name, args => it.execute(plain(args)).catch(exposed)];
  const define = (it: GlobalTool) =>
    `globalThis[${JSON.stringify(it.global)}] = (args = {}) => callTool(${JSON.stringify(it.name)}, args);`;
  const tools = Object.fromEntries(globals.map(bind));
  const report = await sandbox.run(code, { ...options, tools, prelude: globals.map(define).join('\n') });
  if (report.success) return { report: { ...report, value: plain(report.value) } };
  if (!report.error) return { report, error: { name: 'Error', message: 'a call needs an approval, which nobody can give here' } };
  const { name, message, help, code: errorCode, line } = report.error;
  return { report, error: { name, message: help ? `${message} (${help})` : message, code: errorCode, line } };
}
