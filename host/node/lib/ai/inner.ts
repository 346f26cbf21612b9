// The AI SDK's tools, as scripts call them.
import type * as ai from 'ai' with { 'resolution-mode': 'import' };
import { preferNumbers } from '../decode.js';
import { exposed, ToolError } from '../error.js';
import type { Decision, Policy } from '../options.js';
import type { Call, Tool } from '../tools.js';

export type Sdk = typeof ai;

/** The context of a run: what the SDK gave the model's call, whose own context has one for each tool. */
export type Execution = ai.ToolExecutionOptions<Record<string, unknown> | undefined>;

/** A tool is not told the SDK's `runtimeContext`, so these functions have none. */
export type ToolApproval<Tools extends ai.ToolSet = ai.ToolSet> = ai.ToolApprovalConfiguration<Tools, undefined>;

export async function toTool(sdk: Sdk, tool: ai.Tool): Promise<Tool> {
  const run = async (call: Call<Execution>) => {
    const { input, options } = await prepare(sdk, tool, call);
    call.signal.throwIfAborted();
    return last(await tool.execute!(input, options));
  };
  const jsonSchema = await sdk.asSchema(tool.inputSchema).jsonSchema;
  const convert = () => jsonSchema;
  return {
    description: typeof tool.description === 'string' ? tool.description : undefined,
    // This Standard Schema accepts everything, so that the tool's own validator decides.
    inputSchema: { '~standard': { validate: (value: unknown) => ({ value }), jsonSchema: { input: convert } } },
    outputSchema: tool.outputSchema && (await sdk.asSchema(tool.outputSchema).jsonSchema),
    execute: (_args, call) => run(call).catch(exposed),
  };
}

/** Adds the SDK's rules of approval to `policy`, if there are any. */
export function withApprovals(sdk: Sdk, tools: ai.ToolSet, setting?: ToolApproval, policy?: Policy<Execution>): Policy<Execution> | undefined {
  const unknown = Object.keys(setting ?? {}).find(name => !Object.hasOwn(tools, name));
  if (unknown) throw new TypeError(`toolApproval names \`${unknown}\`, which is not among the tools`);
  if (!setting && !Object.values(tools).some(tool => tool.execute && tool.needsApproval)) return policy;

  /** As in the SDK, the setting takes the place of a tool's `needsApproval`. */
  async function statusOf(call: Call<Execution>): Promise<ai.ToolApprovalStatus> {
    const tool = tools[call.tool] as ai.Tool;
    const rule = typeof setting === 'function' ? setting : new Map(Object.entries(setting ?? {})).get(call.tool);
    if (!rule && !tool.needsApproval) return undefined;
    const { input, options } = await prepare(sdk, tool, call);
    const { toolCallId, messages, context: toolContext } = options;
    if (typeof setting === 'function') {
      const toolCall = { type: 'tool-call' as const, toolCallId, toolName: call.tool, input };
      return setting({ toolCall, tools, toolsContext: call.context.context ?? {}, messages, runtimeContext: undefined });
    }
    if (typeof rule === 'function') return (rule as Function)(input, { toolCallId, messages, toolContext });
    if (rule) return rule;
    return typeof tool.needsApproval !== 'function' || (await tool.needsApproval(input, options)) ? 'user-approval' : undefined;
  }

  return async (call, history) => {
    const decision = policy ? await policy(call, history) : 'allow';
    if ((decision !== 'allow' && decision !== 'ask') || !Object.hasOwn(tools, call.tool)) return decision;
    try {
      return toDecision(await statusOf(call)) ?? decision;
    } catch (error) {
      if (error instanceof ToolError) return { deny: error.message };
      throw error;
    }
  };
}

/** The policy's decision for a status, or none if the status lets the call through. */
function toDecision(status: ai.ToolApprovalStatus = 'not-applicable'): Decision | undefined {
  const { type, reason } = typeof status === 'string' ? { type: status, reason: undefined } : status;
  if (type === 'not-applicable' || type === 'approved') return undefined;
  if (type === 'user-approval') return 'ask';
  if (type === 'denied') return { deny: reason ?? 'the call was denied' };
  throw new TypeError(`toolApproval gave ${JSON.stringify(status)}, which is no status`);
}

async function prepare(sdk: Sdk, tool: ai.Tool, { tool: name, args, key, signal, context: outer }: Call<Execution>) {
  const parse = async (schema: ai.FlexibleSchema | undefined, value: unknown, what: string) => {
    const result = schema && (await sdk.asSchema(schema).validate?.(value));
    if (result?.success === false) throw new ToolError(`${what} for ${name}: ${result.error.message}`);
    return result ? result.value : value;
  };
  const input = await parse(tool.inputSchema, preferNumbers(args), 'wrong arguments');
  // The SDK's own message would quote the context, which may hold a secret.
  const context = await parse(tool.contextSchema, outer.context?.[name], '').catch(() => {
    throw new ToolError(`the application gave ${name} no valid context`);
  });
  return { input, options: { ...outer, toolCallId: key, abortSignal: signal, context } };
}

/** The result of a tool that streams is the last thing that it yields. */
async function last(result: any): Promise<unknown> {
  if (!result?.[Symbol.asyncIterator]) return result;
  let latest;
  for await (latest of result);
  return latest;
}
