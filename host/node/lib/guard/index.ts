// The guard on its own, under the names of `@enclave-vm/ast` and of `CodeTransformer`.
export type { Node } from './estree.js';
export type { TextRule } from './patterns.js';
export { BUILTIN_RULES, CodeTransformer, type CodeTransformerOptions, type TransformResult } from './text-rules.js';
export { type AgentScriptTransformConfig, ParseError, transformAgentScript } from './transform.js';
export {
  type AgentScriptOptions,
  createAgentScriptPreset,
  JSAstValidator,
  validate,
  type ValidationConfig,
  type ValidationContext,
  type ValidationIssue,
  type ValidationResult,
  type ValidationRule,
  ValidationSeverity,
} from './validator.js';
export type { NodePath, Visitor } from './visit.js';
