export { Agent, type AgentOptions } from './agent.js';
export { ToolError, type ToolErrorOptions } from './error.js';
export { transformAgentScript as transform } from './guard/transform.js';
export type { LiveRun } from './live.js';
export type * from './options.js';
export { check, Sandbox } from './sandbox.js';
export type {
  CallRecord,
  ConsoleLine,
  Declared,
  Definition,
  ErrorCode,
  Findings,
  Issue,
  Level,
  Limit,
  Namespace,
  NumberedEvent,
  Pending,
  Reply,
  Ruling,
  RunError,
  State,
  Stats,
} from './schema.js';
export { type Call, tool, type Tool, type ToolFunction, type Tools } from './tools.js';
