import { decode } from '../decode.js';
import { encodeOptions } from '../encode.js';
import { refuseOthers } from '../error.js';
import { native } from '../native.js';
import type { Issue, Severity } from '../schema.js';
import { type Node, parse } from './estree.js';
import { unwrap } from './wrapper.js';

export const ValidationSeverity = Object.freeze({ ERROR: 'error', WARNING: 'warning', INFO: 'info' } as const);
export type ValidationSeverity = Severity;

export interface ValidationIssue {
  code: string;
  severity: Severity;
  message: string;
  /** What to write instead. */
  help?: string;
  /** Lines count from 1, and columns from 0. */
  location?: { line: number; column: number };
  data?: Record<string, unknown>;
}

export interface ValidationResult {
  valid: boolean;
  issues: ValidationIssue[];
  rulesExecuted: number;
}

export interface ValidationContext {
  ast: Node;
  source: string;
  config: ValidationConfig;
  visited: Set<Node>;
  metadata: Map<string, unknown>;
  report(issue: Omit<ValidationIssue, 'severity'> & { severity?: Severity }): void;
}

interface Rule {
  readonly name: string;
  readonly description?: string;
  readonly defaultSeverity: Severity;
  readonly enabledByDefault: boolean;
}

/** One of the guard's rules, with the options of its preset as JSON. */
interface PresetRule extends Rule {
  readonly preset: string;
}

interface CustomRule extends Rule {
  validate(context: ValidationContext): void | Promise<void>;
}

export type ValidationRule = PresetRule | CustomRule;

export interface ValidationConfig {
  rules?: Record<string, boolean | { enabled: boolean; severity?: Severity }>;
  maxIssues?: number;
  stopOnFirstError?: boolean;
  /** Has no effect. */
  parseOptions?: object;
}

export interface AgentScriptOptions {
  /** The only globals that a script may read. By default, all that a sandbox has. */
  allowedGlobals?: readonly string[];
  additionalDisallowedIdentifiers?: readonly string[];
  allowArrowFunctions?: boolean;
  allowedLoops?: Partial<Record<'allowFor' | 'allowForIn' | 'allowForOf' | 'allowWhile' | 'allowDoWhile', boolean>>;
  reservedPrefixes?: readonly string[];
  staticCallTarget?: { enabled?: boolean; allowedToolNames?: readonly string[] };
  requireCallTool?: boolean;
  /** Has no effect: AgentScript is the same at every level. */
  securityLevel?: string;
  /** Has no effect: a memory cap bounds arrays. */
  allowDynamicArrayFill?: boolean;
}

/** The rules of AgentScript, for a `JSAstValidator`. */
export function createAgentScriptPreset(options: AgentScriptOptions = {}): ValidationRule[] {
  const { securityLevel: _level, allowDynamicArrayFill: _fill, ...others } = options;
  if (others.staticCallTarget?.allowedToolNames?.some(name => typeof name !== 'string')) {
    throw new TypeError('fuelcell does not support a RegExp in `staticCallTarget.allowedToolNames`');
  }
  const preset = encodeOptions(others);
  const rules: [string, Severity][] = decode(native.presetRules(preset));
  return rules.map(([name, defaultSeverity]) => ({ name, defaultSeverity, enabledByDefault: true, preset }));
}

/** Judges a script by the rules of AgentScript. */
export function validate(source: string, options?: AgentScriptOptions): ValidationResult {
  const rules = createAgentScriptPreset(options);
  return conclude(applyPresets(source, rules), rules, {});
}

/** Judges scripts by a list of rules: a preset's, your own, or both. */
export class JSAstValidator {
  readonly #rules = new Map<string, ValidationRule>();

  constructor(rules: readonly ValidationRule[] = []) {
    for (const rule of rules) this.registerRule(rule);
  }

  registerRule(rule: ValidationRule): void {
    if (this.#rules.has(rule.name)) throw new TypeError(`the validator already has a rule named \`${rule.name}\``);
    this.#rules.set(rule.name, rule);
  }

  unregisterRule(name: string): boolean {
    return this.#rules.delete(name);
  }

  getRules(): ValidationRule[] {
    return [...this.#rules.values()];
  }

  getRule(name: string): ValidationRule | undefined {
    return this.#rules.get(name);
  }

  async validate(source: string, config: ValidationConfig = {}): Promise<ValidationResult> {
    const { rules: settings = {}, maxIssues, stopOnFirstError, parseOptions: _parsing, ...others } = config;
    refuseOthers(others);
    const rules = this.#configure(settings);
    const custom = rules.filter(rule => 'validate' in rule);
    const issues = applyPresets(source, rules);
    if (custom.length > 0) {
      const { tree, issues: parseIssues } = parse(unwrap(source));
      // A script that the custom rules cannot read must not pass.
      if (!tree && issues.every(issue => issue.severity !== 'error')) issues.push(...parseIssues.map(toValidationIssue));
      const shared = { source, config, visited: new Set<Node>(), metadata: new Map() };
      for (const { validate, defaultSeverity } of tree ? custom : []) {
        const report: ValidationContext['report'] = it => issues.push({ ...it, severity: it.severity ?? defaultSeverity });
        await validate({ ...shared, ast: tree!, report });
      }
    }
    return conclude(issues, rules, { maxIssues, stopOnFirstError });
  }

  getStats({ issues, rulesExecuted }: ValidationResult, durationMs: number) {
    const count = (severity: Severity) => issues.filter(issue => issue.severity === severity).length;
    const [errors, warnings, infos] = [count('error'), count('warning'), count('info')];
    return { totalIssues: issues.length, errors, warnings, infos, rulesExecuted, durationMs };
  }

  /** The rules that are on, each with the severity that it is to have. */
  #configure(settings: NonNullable<ValidationConfig['rules']>): ValidationRule[] {
    const unknown = Object.keys(settings).find(name => !this.#rules.has(name));
    if (unknown) throw new TypeError(`the validator has no rule named \`${unknown}\``);
    return this.getRules().flatMap(rule => {
      const setting = settings[rule.name] ?? true;
      const { enabled = true, severity, ...others } = typeof setting === 'object' ? setting : { enabled: setting };
      refuseOthers(others, `rules.${rule.name}.`);
      const own = 'validate' in rule && { validate: rule.validate.bind(rule) };
      return enabled ? [{ ...rule, ...own, defaultSeverity: severity ?? rule.defaultSeverity }] : [];
    });
  }
}

/**
 * Applies the guard's own rules, with one parse for each preset. With no rule at all, the syntax is
 * still checked.
 */
function applyPresets(source: string, rules: ValidationRule[]): ValidationIssue[] {
  const presets = new Map<string, Record<string, Severity>>();
  for (const rule of rules) {
    if ('preset' in rule) presets.set(rule.preset, { ...presets.get(rule.preset), [rule.name]: rule.defaultSeverity });
  }
  if (presets.size === 0) presets.set('{}', {});
  const apply = ([preset, severities]: [string, object]): Issue[] =>
    decode(native.validate(preset, JSON.stringify(severities), unwrap(source)));
  return [...presets].flatMap(apply).map(toValidationIssue);
}

function conclude(issues: ValidationIssue[], rules: ValidationRule[], config: ValidationConfig): ValidationResult {
  const firstError = issues.findIndex(issue => issue.severity === 'error');
  const kept = config.stopOnFirstError && firstError >= 0 ? issues.slice(0, firstError + 1) : issues;
  return { valid: firstError < 0, issues: kept.slice(0, config.maxIssues || undefined), rulesExecuted: rules.length };
}

export function toValidationIssue({ line, column, ...issue }: Issue): ValidationIssue {
  return line && column ? { ...issue, location: { line, column: column - 1 } } : issue;
}
