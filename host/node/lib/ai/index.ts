// Code mode for the Vercel AI SDK.
import type * as ai from 'ai' with { 'resolution-mode': 'import' };
import { Agent, type AgentOptions } from '../agent.js';
import type { SandboxOptions } from '../options.js';
import { Sandbox } from '../sandbox.js';
import type { Image, Reply } from '../schema.js';
import * as approval from './approval.js';
import { Conversation } from './conversations.js';
import { type Execution, toTool, withApprovals } from './inner.js';
import { type Journals, linesOf, openJournals, type ReadableJournalStore } from './journals.js';

export type { ResumeRequest } from './approval.js';
export type { ReadableJournalStore };

export interface CodeModeOptions extends Omit<SandboxOptions<{}, Execution>, 'tools' | 'mcp'>, Omit<AgentOptions, 'state'> {
  /** Where paused runs are kept: a folder, or a store that all your servers share. By default, the user's state folder. */
  journals?: string | ReadableJournalStore;
}

/** What the code-mode tools give. It is all that reaches the model or a browser. */
export interface CodeModeOutput {
  text: string;
  images?: Image[];
}

/** Turns tools into those of code mode. A tool that has no `execute` is passed on as it is. */
export async function codeMode(tools: ai.ToolSet, options: CodeModeOptions = {}): Promise<ai.ToolSet> {
  const sdk = await import('ai');
  const { journals, budget, maxDescription, namespaces, ...settings } = options;
  const inner = new Map(Object.entries(tools as Record<string, ai.Tool>).filter(([, tool]) => tool.execute));
  const converted = await Promise.all(Array.from(inner, async ([name, tool]) => [name, await toTool(sdk, tool)]));
  const needsApproval = [...inner.values()].some(tool => tool.needsApproval);
  const policy = needsApproval ? withApprovals(sdk, inner, settings.policy) : settings.policy;
  const sandbox = new Sandbox({ ...settings, tools: Object.fromEntries(converted), policy });
  const mode = new CodeMode(sandbox, new Agent(sandbox, { budget, maxDescription, namespaces }), openJournals(journals));

  const offered: Record<string, ai.Tool> = Object.fromEntries(Object.entries(tools).filter(([name]) => !inner.has(name)));
  for (const { name, description, inputSchema } of await mode.agent.definitions()) {
    const execute = (input: unknown, execution: Execution) => mode.call(name, input, execution);
    offered[name] = { description, inputSchema: sdk.jsonSchema(inputSchema), execute, toModelOutput };
  }
  if (policy || settings.ask || settings.consent) {
    offered.resume_script = {
      description: approval.RESUME_DESCRIPTION,
      inputSchema: sdk.jsonSchema(approval.RESUME_SCHEMA as ai.JSONSchema7),
      needsApproval: (request: approval.ResumeRequest) => request?.calls?.length > 0,
      execute: (request: approval.ResumeRequest, execution: Execution) => mode.resume(request, execution),
      toModelOutput,
    };
  }
  return offered;
}

class CodeMode {
  constructor(
    readonly sandbox: Sandbox,
    readonly agent: Agent,
    readonly journals: Journals,
  ) {}

  async call(name: string, input: unknown, context: Execution): Promise<CodeModeOutput> {
    const conversation = new Conversation(context.messages);
    const reply = await this.agent.call(name, input, { context, signal: context.abortSignal, state: conversation.state });
    if (reply.report?.journal) await this.journals.create(reply.report.runId, linesOf(reply.report.journal));
    return toOutput(reply, conversation);
  }

  async resume(given: approval.ResumeRequest, context: Execution): Promise<CodeModeOutput> {
    const runId = approval.runIdOf(given);
    const lines = runId ? await this.journals.read(runId) : [];
    if (!runId || lines.length === 0) return { text: 'No paused script has this ticket.' };
    if (given.calls.length > 0 && !approval.isApproved(context.toolCallId, context.messages)) {
      throw new Error("resume_script needs a person's approval: `toolApproval` must not switch that off");
    }

    const signal = context.abortSignal;
    const { pending, error } = await this.sandbox.replay(lines, { signal });
    if (error?.code === 'INVALID_REQUEST') throw new Error(`the script cannot go on: ${error.message}`);
    signal?.throwIfAborted();
    // A run with nothing pending has ended, and gives its reply again, or has crashed, and goes on.
    const expected = approval.requestFor(runId, lines.length, pending ?? []);
    const rulings = pending?.length ? approval.rulingsFor(given, expected, pending) : [];
    if (!rulings) return { text: `Nothing was done, as that is not what the script waits for.\n${invitation(expected)}` };

    const conversation = new Conversation(context.messages);
    const { journal, store } = this.journals.open(runId, lines);
    return toOutput(await this.agent.resume(journal, { rulings, store, context, signal, state: conversation.state }), conversation);
  }
}

function toOutput({ text, images, report, state }: Reply, conversation: Conversation): CodeModeOutput {
  if (report?.pending && report.journal) {
    text += `\n${invitation(approval.requestFor(report.runId, linesOf(report.journal).length, report.pending))}`;
  }
  if (state && conversation.update(state)) text += `\n(${conversation.mark})`;
  return images.length > 0 ? { text, images } : { text };
}

function invitation(request: approval.ResumeRequest): string {
  return `To ask for the approval, call resume_script with: ${JSON.stringify(request)}`;
}

const toModelOutput: NonNullable<ai.Tool<unknown, CodeModeOutput>['toModelOutput']> = ({ output: { text, images } }) => {
  if (!images) return { type: 'text', value: text };
  const files = images.map(({ data, mimeType }) => ({ type: 'file' as const, data: { type: 'data' as const, data }, mediaType: mimeType }));
  return { type: 'content', value: [{ type: 'text', text }, ...files] };
};
