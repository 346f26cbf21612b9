// Enclave's options as a sandbox's. One that asks for a protection which is missing here is refused.
import { refuseOthers } from '../error.js';
import type { SandboxOptions } from '../options.js';
import type { Level } from '../schema.js';
import { type ParentValidationConfig, toPolicy } from './policy.js';

export type SecurityLevel = 'STRICT' | 'SECURE' | 'STANDARD' | 'PERMISSIVE';

export type AstPreset = keyof typeof PRESETS;

export type ToolHandler = (toolName: string, args: any) => unknown;

export interface CreateEnclaveOptions extends Partial<Record<(typeof IGNORED)[number], unknown>> {
  securityLevel?: SecurityLevel;
  preset?: AstPreset;
  timeout?: number;
  memoryLimit?: number;
  maxToolCalls?: number;
  maxIterations?: number;
  maxConsoleCalls?: number;
  maxConsoleOutputBytes?: number;
  toolHandler?: ToolHandler;
  toolBridge?: { mode?: 'string' | 'direct'; maxPayloadBytes?: number; acknowledgeInsecureDirect?: boolean };
  globals?: Record<string, unknown>;
  validate?: boolean;
  transform?: boolean;
  doubleVm?: { enabled?: boolean; parentTimeoutBuffer?: number; parentValidation?: ParentValidationConfig };
  scoringGate?: { scorer: 'disabled' };
}

const PRESETS = {
  agentscript: 'agentscript',
  strict: 'agentscript',
  secure: 'agentscript',
  standard: 'full',
  permissive: 'full',
} as const;

/**
 * These options protect a heap that the script shares with its host. Here it shares none, so they
 * are ignored.
 */
const IGNORED = [
  'adapter',
  'allowBuiltins',
  'allowFunctionsInGlobals',
  'maxSanitizeDepth',
  'maxSanitizeProperties',
  'sanitizeStackTraces',
  'secureProxyConfig',
  'sidecar',
  'workerPoolConfig',
] as const;

/**
 * The room that is added to Enclave's memory limit, which counts only strings, and not the engine
 * or other values.
 */
const UNCOUNTED_BYTES = 8 << 20;

/** Makes a limit an integer, since Enclave also takes a fraction or Infinity. */
const whole = (limit?: number) => limit && Math.min(Math.floor(limit), Number.MAX_SAFE_INTEGER);

export function toSandboxOptions(options: CreateEnclaveOptions): SandboxOptions {
  const { securityLevel = 'STANDARD', preset, toolHandler: _handler, globals, validate, transform, ...limits } = options;
  const { timeout, memoryLimit, maxToolCalls, maxIterations, maxConsoleCalls, maxConsoleOutputBytes, ...parts } = limits;
  const { toolBridge = {}, doubleVm = {}, scoringGate, ...others } = parts;
  const { maxPayloadBytes, mode: _mode, acknowledgeInsecureDirect: _direct, ...ofBridge } = toolBridge;
  const { parentValidation, enabled: _enabled, parentTimeoutBuffer: _buffer, ...ofDoubleVm } = doubleVm;
  for (const name of IGNORED) delete others[name];
  refuseOthers({ ...others, scoringGate: scoringGate?.scorer === 'disabled' ? undefined : scoringGate });
  refuseOthers(ofBridge, 'toolBridge.');
  refuseOthers(ofDoubleVm, 'doubleVm.');
  if (preset && !Object.hasOwn(PRESETS, preset)) refuseOthers({ [preset]: true }, 'preset: ');
  return {
    level: securityLevel as Level,
    preset: preset && PRESETS[preset],
    limits: {
      timeoutMs: whole(timeout),
      maxMemoryBytes: memoryLimit ? whole(memoryLimit + UNCOUNTED_BYTES) : undefined,
      maxValueBytes: whole(maxPayloadBytes),
      maxToolCalls: whole(maxToolCalls),
      maxIterations: whole(maxIterations),
      maxConsoleCalls: whole(maxConsoleCalls),
      maxConsoleOutputBytes: whole(maxConsoleOutputBytes),
    },
    globals,
    validate,
    transform,
    policy: parentValidation && toPolicy(parentValidation),
  };
}
