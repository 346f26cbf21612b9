import { decode } from '../decode.js';
import { encodeOptions, wellFormed } from '../encode.js';
import { refuseOthers } from '../error.js';
import { native, type NativeTextRules } from '../native.js';
import type { Issue } from '../schema.js';
import { type TextRule, translateRule } from './patterns.js';

export interface CodeTransformerOptions {
  /** On by default. They run before the custom rules. */
  enableBuiltinRules?: boolean;
  customRules?: readonly TextRule[];
  /** In bytes: 100 KiB by default. */
  maxCodeLength?: number;
}

export interface TransformResult {
  /** The rewritten script, or the script as it was if it is blocked. */
  code: string;
  blocked: boolean;
  blockedBy?: string;
  /** The names of the rules that replaced something. */
  applied: string[];
  /** A message for each warning rule that matched. */
  warnings: string[];
}

export const BUILTIN_RULES: readonly Readonly<TextRule>[] = Object.freeze(
  decode(native.builtinRules()).map((rule: TextRule & { pattern: string }) =>
    // These patterns differ from JavaScript's only in how they spell a word boundary.
    Object.freeze({ ...rule, pattern: new RegExp(rule.pattern.replaceAll('(?-u:\\b)', '\\b')) }),
  ),
);

/** Blocks, rewrites or warns about text that matches a list of patterns. */
export class CodeTransformer {
  readonly #rules: readonly TextRule[];
  readonly #compiled: NativeTextRules;

  constructor({ enableBuiltinRules = true, customRules = [], maxCodeLength, ...others }: CodeTransformerOptions = {}) {
    refuseOthers(others);
    if (maxCodeLength !== undefined && !(maxCodeLength >= 0)) throw new TypeError('maxCodeLength must be a number of bytes');
    const length = maxCodeLength && Math.min(maxCodeLength, 2 ** 32 - 1);
    this.#compiled = new native.CodeTransformer(enableBuiltinRules, encodeOptions(customRules.map(translateRule)), length);
    this.#rules = [...(enableBuiltinRules ? BUILTIN_RULES : []), ...customRules];
  }

  /** Applies the rules in order, each to the result of those before, until one blocks. */
  transform(code: string): TransformResult {
    const { blockedBy, warnings, ...result } = decode(this.#compiled.transform(wellFormed(code)));
    return { ...result, ...(result.blocked && { blockedBy }), warnings: warnings.map((it: Issue) => it.message) };
  }

  wouldBlock(code: string): { blocked: boolean; reason?: string } {
    const reason = this.#compiled.wouldBlock(wellFormed(code));
    return reason === null ? { blocked: false } : { blocked: true, reason };
  }

  getRules(): TextRule[] {
    return [...this.#rules];
  }
}
