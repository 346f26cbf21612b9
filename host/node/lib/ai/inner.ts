// The AI SDK's tools, as scripts call them.
import type * as ai from 'ai' with { 'resolution-mode': 'import' };
import { exposed, ToolError } from '../error.js';
import type { Policy } from '../options.js';
import type { Call, Tool } from '../tools.js';

export type Sdk = typeof ai;

/** The context of a run: what the SDK gave the model's call, whose own context has one for each tool. */
export type Execution = ai.ToolExecutionOptions<Record<string, unknown> | undefined>;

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
    // As a Standard Schema that lets all through, it leaves the last word to the tool's own validator.
    inputSchema: { '~standard': { validate: (value: unknown) => ({ value }), jsonSchema: { input: convert } } },
    outputSchema: tool.outputSchema && (await sdk.asSchema(tool.outputSchema).jsonSchema),
    execute: (_args, call) => run(call).catch(exposed),
  };
}

/** Asks a tool's `needsApproval` about each call that `policy` allows. */
export function withApprovals(sdk: Sdk, tools: Map<string, ai.Tool>, policy?: Policy<Execution>): Policy<Execution> {
  return async (call, history) => {
    const decision = policy ? await policy(call, history) : 'allow';
    const tool = tools.get(call.tool);
    if (decision !== 'allow' || !tool?.needsApproval) return decision;
    try {
      const { input, options } = await prepare(sdk, tool, call);
      return tool.needsApproval === true || (await tool.needsApproval(input, options)) ? 'ask' : 'allow';
    } catch (error) {
      if (error instanceof ToolError) return { deny: error.message };
      throw error;
    }
  };
}

async function prepare(sdk: Sdk, tool: ai.Tool, { tool: name, args, key, signal, context: outer }: Call<Execution>) {
  const parse = async (schema: ai.FlexibleSchema | undefined, value: unknown, what: string) => {
    const result = schema && (await sdk.asSchema(schema).validate?.(value));
    if (result?.success === false) throw new ToolError(`${what} for ${name}: ${result.error.message}`);
    return result ? result.value : value;
  };
  const input = await parse(tool.inputSchema, args, 'wrong arguments');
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
