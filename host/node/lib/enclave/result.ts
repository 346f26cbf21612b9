// Reports and values in Enclave's forms.
import { preferNumbers } from '../decode.js';
import { toValidationIssue } from '../guard/validator.js';
import type { Report } from '../options.js';
import type { ConsoleLine, ErrorCode, RunError } from '../schema.js';

export interface ExecutionResult<T = unknown> {
  success: boolean;
  value?: T;
  error?: ExecutionError;
  stats: ExecutionStats;
  /** What the script logged, which Enclave prints. */
  console: ConsoleLine[];
}

export interface ExecutionError {
  name: string;
  message: string;
  code?: string;
  stack?: string;
  /** fuelcell's own `code`, and where known `line`, `column`, `help`, `limit` and `issues`. */
  data?: Record<string, unknown>;
}

export interface ExecutionStats {
  duration: number;
  toolCallCount: number;
  iterationCount: number;
  startTime: number;
  endTime: number;
  memoryUsage?: number;
}

const REFUSED = { code: 'VALIDATION_ERROR', name: 'ValidationError' };

const KINDS: Partial<Record<ErrorCode, { code: string; name?: string }>> = {
  VALIDATION_ERROR: REFUSED,
  RULE_BLOCKED: REFUSED,
  SOURCE_LIMIT: REFUSED,
  SYNTAX_ERROR: { code: 'ENCLAVE_ERROR' },
  INTERNAL_ERROR: { code: 'ENCLAVE_ERROR' },
  MEMORY_LIMIT: { code: 'MEMORY_LIMIT_EXCEEDED', name: 'MemoryLimitError' },
  VALUE_LIMIT: { code: 'SERIALIZATION_LIMIT_EXCEEDED', name: 'MemoryLimitError' },
};

export function toResult<T>({ success, value, error, stats, console }: Report, startTime: number): ExecutionResult<T> {
  const { duration, toolCallCount, iterationCount, peakMemoryBytes: memoryUsage } = stats;
  return {
    success,
    ...(error ? { error: toError(error) } : { value: sanitize(value) }),
    stats: { duration, toolCallCount, iterationCount, startTime, endTime: Date.now(), memoryUsage },
    console,
  };
}

function toError({ name, message, issues, ...data }: RunError): ExecutionError {
  const kind = KINDS[data.code] ?? { code: 'DOUBLE_VM_EXECUTION_ERROR' };
  return { name, message, ...kind, data: issues ? { ...data, issues: issues.map(toValidationIssue) } : data };
}

/** Changes a script's value into what Enclave would have given its host. */
export function sanitize(value: any): any {
  if (typeof value === 'bigint') return preferNumbers(value, String);
  if (typeof value !== 'object' || value === null) return value;
  for (const key of Object.keys(value)) {
    // A host that was written for Enclave may merge a value without guarding its prototypes.
    if (key === '__proto__' || key === 'constructor') delete value[key];
    else value[key] = sanitize(value[key]);
  }
  return value;
}
