// Enclave's checks on each call, as a policy.
import { refuseOthers } from '../error.js';
import type { Policy } from '../options.js';

export interface OperationHistory {
  operationName: string;
  timestamp: number;
  argKeys: string[];
}

export interface SuspiciousPattern {
  id: string;
  description: string;
  detect(operationName: string, args: unknown, history: OperationHistory[]): boolean;
}

export interface ParentValidationConfig {
  validateOperationNames?: boolean;
  allowedOperationPattern?: RegExp;
  blockedOperationPatterns?: RegExp[];
  maxOperationsPerSecond?: number;
  /** Enclave's own heuristics are missing, so this cannot be `true`. `false` switches off your patterns too. */
  blockSuspiciousSequences?: false;
  suspiciousPatterns?: SuspiciousPattern[];
}

/**
 * Makes a policy of Enclave's checks. Each run's context is its own history, which starts empty.
 */
export function toPolicy(config: ParentValidationConfig): Policy<OperationHistory[]> {
  const { validateOperationNames, allowedOperationPattern, blockedOperationPatterns = [], ...rest } = config;
  const { maxOperationsPerSecond = Infinity, blockSuspiciousSequences, suspiciousPatterns = [], ...others } = rest;
  refuseOthers({ ...others, blockSuspiciousSequences: blockSuspiciousSequences || undefined }, 'doubleVm.parentValidation.');
  const patterns = blockSuspiciousSequences === false ? [] : suspiciousPatterns;

  return ({ tool, args, context: history }) => {
    // Unlike `test`, `search` does not remember where a global pattern stopped.
    const matches = (pattern: RegExp) => tool.search(pattern) >= 0;
    const isListed = validateOperationNames === false || !allowedOperationPattern || matches(allowedOperationPattern);
    if (!isListed || blockedOperationPatterns.some(matches)) return { deny: `the tool ${tool} is not allowed` };
    const timestamp = Date.now();
    const first = history[history.length - Math.ceil(maxOperationsPerSecond)];
    if (maxOperationsPerSecond <= 0 || (first && timestamp - first.timestamp < 1000)) {
      return { deny: `over the limit of ${maxOperationsPerSecond} calls a second` };
    }
    const found = patterns.find(pattern => pattern.detect(tool, args, history));
    if (found) return { deny: `Suspicious pattern detected: ${found.description} [${found.id}]` };
    history.push({ operationName: tool, timestamp, argKeys: Object.keys(args ?? {}) });
    return 'allow';
  };
}
