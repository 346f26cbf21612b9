// Stands in for `@enclave-vm/core`.
import { exposed } from '../error.js';
import { unwrap } from '../guard/wrapper.js';
import { Sandbox } from '../sandbox.js';
import type { ToolFunction } from '../tools.js';
import { type CreateEnclaveOptions, type SecurityLevel, type ToolHandler, toSandboxOptions } from './options.js';
import { type ExecutionResult, sanitize, toResult } from './result.js';

export type { AstPreset, CreateEnclaveOptions, SecurityLevel, ToolHandler } from './options.js';
export type { OperationHistory, ParentValidationConfig, SuspiciousPattern } from './policy.js';
export type { ExecutionError, ExecutionResult, ExecutionStats } from './result.js';

export class Enclave {
  readonly #options: CreateEnclaveOptions;
  readonly #sandbox: Sandbox;

  constructor(options: CreateEnclaveOptions = {}) {
    this.#options = { ...options };
    this.#sandbox = new Sandbox(toSandboxOptions(options));
  }

  /** Runs a script. A handler that is given here wins over the constructor's. */
  async run<T = unknown>(code: string, toolHandler = this.#options.toolHandler): Promise<ExecutionResult<T>> {
    const startTime = Date.now();
    const report = await this.#sandbox.run(unwrap(code), { fallback: toolHandler && toTool(toolHandler), context: [] });
    return toResult(report, startTime);
  }

  getSecurityLevel(): SecurityLevel {
    return this.#options.securityLevel ?? 'STANDARD';
  }

  /** The limits that are really in force. */
  getEffectiveConfig() {
    const { timeoutMs: timeout, maxIterations, maxToolCalls, maxMemoryBytes } = this.#sandbox.limits;
    const values = { sanitizeStackTraces: true, maxSanitizeDepth: 100, maxSanitizeProperties: Infinity };
    const memoryLimit = this.#options.memoryLimit || maxMemoryBytes;
    return { securityLevel: this.getSecurityLevel(), timeout, maxIterations, maxToolCalls, memoryLimit, ...values };
  }

  /** There is no scorer to warm up. */
  async initialize(): Promise<void> {}

  /** There is no scorer. */
  getScoringStats(): null {
    return null;
  }

  /** Each run frees its own instance, so nothing is left to free. As in Enclave, runs in flight go on. */
  dispose(): void {}
}

/** Runs one script in an enclave of its own. */
export async function runAgentScript<T = unknown>(code: string, options?: CreateEnclaveOptions): Promise<ExecutionResult<T>> {
  return new Enclave(options).run(code);
}

function toTool(handler: ToolHandler): ToolFunction {
  return (args, call) => (async () => handler(call.tool, spreadable(sanitize(args))))().catch(exposed);
}

/**
 * Makes arguments serve a handler that reads `args.id` and one that passes on `...args`. An object
 * spreads as itself, or as nothing if it is empty.
 */
function spreadable(args: unknown): object {
  if (Array.isArray(args)) return args;
  if (typeof args !== 'object' || args === null) return [args];
  const items = () => (Object.keys(args).length > 0 ? [args] : []).values();
  return Object.defineProperty(args, Symbol.iterator, { value: items });
}
