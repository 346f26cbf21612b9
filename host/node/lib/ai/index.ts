// Code mode for the Vercel AI SDK.
import type * as ai from 'ai' with { 'resolution-mode': 'import' };
import { Agent, type AgentOptions } from '../agent.js';
import { ToolError } from '../error.js';
import type { SandboxOptions } from '../options.js';
import { Sandbox } from '../sandbox.js';
import type { Image, Pending, Reply } from '../schema.js';
import * as approval from './approval.js';
import { Conversation } from './conversations.js';
import { type Execution, toTool, type ToolApproval, withApprovals } from './inner.js';
import { type Journals, linesOf, openJournals, type ReadableJournalStore } from './journals.js';

export type { ResumeRequest } from './approval.js';
export type { ReadableJournalStore };

export interface CodeModeOptions<Tools extends ai.ToolSet = ai.ToolSet>
  extends Omit<SandboxOptions<{}, Execution>, 'tools' | 'mcp'>,
    Omit<AgentOptions, 'state'> {
  /** The SDK's setting of this name. It belongs here, as the SDK does not see the calls of a script. */
  toolApproval?: ToolApproval<Tools>;
  /** Where paused runs and stored values are kept: a folder, or a store that all your servers share. By default, the user's state folder. */
  journals?: string | ReadableJournalStore;
}

/** What the code-mode tools give. It is all that reaches the model or a browser. */
export interface CodeModeOutput {
  text: string;
  images?: Image[];
  /** Leads later calls to what the script stored. The model does not read it. */
  stateId?: string;
}

/** The context of a tool that runs scripts has one for each of their tools. */
type Contexts<Tools> = { [Name in keyof Tools]?: Tools[Name] extends ai.Tool<any, any, infer Context> ? Context : never } | undefined;

/** The tools that scripts call are not among these, so a setting of the SDK that names one does not compile. */
export type CodeModeTools<Tools extends ai.ToolSet> = {
  [Name in keyof Tools as Tools[Name] extends { execute: Function } ? never : Name]: Tools[Name];
} & {
  run_script: ai.Tool<any, CodeModeOutput, Contexts<Tools>>;
  /** This tool is offered only if there are many to search. */
  search_tools: ai.Tool<any, CodeModeOutput>;
  /** This tool is offered only if a call can need an approval. */
  resume_script: ai.Tool<approval.ResumeRequest, CodeModeOutput, Contexts<Tools>>;
};

/** Turns tools into those of code mode. A tool that has no `execute` is passed on as it is. */
export async function codeMode<Tools extends ai.ToolSet>(tools: Tools, options: CodeModeOptions<Tools> = {}): Promise<CodeModeTools<Tools>> {
  const sdk = await import('ai');
  const { journals, toolApproval, budget, maxDescription, namespaces, ...settings } = options;
  const entries = Object.entries(tools as Record<string, ai.Tool>);
  const converted = await Promise.all(entries.filter(([, tool]) => tool.execute).map(async ([name, tool]) => [name, await toTool(sdk, tool)]));
  const policy = withApprovals(sdk, tools, toolApproval as ToolApproval, settings.policy);
  const sandbox = new Sandbox({ ...settings, tools: Object.fromEntries(converted), policy });
  const mode = new CodeMode(sandbox, new Agent(sandbox, { budget, maxDescription, namespaces }), openJournals(journals));

  // The SDK shows the model whatever a tool throws, and a store's error may name a path or a password.
  const hide = (error: unknown): never => {
    if (error instanceof ToolError) throw error;
    sandbox.hooks.onError(error, 'code mode');
    throw new Error('code mode failed on the server');
  };
  const offered = Object.fromEntries(entries.filter(([, tool]) => !tool.execute));
  for (const { name, description, inputSchema } of await mode.agent.definitions()) {
    const execute = (input: unknown, execution: Execution) => mode.call(name, input, execution).catch(hide);
    offered[name] = { description, inputSchema: sdk.jsonSchema(inputSchema), execute, toModelOutput };
  }
  if (policy || settings.ask || settings.consent) {
    const validate = async (input: unknown) => ({ success: true as const, value: await mode.complete(input).catch(hide) });
    offered.resume_script = {
      description: approval.RESUME_DESCRIPTION,
      inputSchema: sdk.jsonSchema(approval.RESUME_SCHEMA as ai.JSONSchema7, { validate }),
      needsApproval: (request: approval.ResumeRequest) => request?.calls?.length > 0,
      execute: (request: approval.ResumeRequest, execution: Execution) => mode.resume(request, execution).catch(hide),
      toModelOutput,
    };
  }
  return offered as CodeModeTools<Tools>;
}

/**
 * A stored run. If nothing is pending, a resume gives its reply again if it has ended, and goes on
 * if it has crashed.
 */
interface Kept {
  runId: string;
  lines: string[];
  pending: Pending[];
  request: approval.ResumeRequest;
}

class CodeMode {
  constructor(
    readonly sandbox: Sandbox,
    readonly agent: Agent,
    readonly journals: Journals,
  ) {}

  async call(name: string, input: unknown, context: Execution): Promise<CodeModeOutput> {
    const conversation = await Conversation.of(context.messages, this.journals);
    const reply = await this.agent.call(name, input, { context, signal: context.abortSignal, state: conversation.state });
    return this.#conclude(reply, conversation, (runId, lines) => this.journals.create(runId, lines));
  }

  /** Adds the waiting calls to the model's ticket. The SDK shows the person what this gives. */
  async complete(input: any): Promise<approval.ResumeRequest> {
    if (Array.isArray(input?.calls) && input.reject !== true) return input;
    const ticket = String(input?.ticket);
    const kept = input?.reject === true ? undefined : await this.#find(ticket);
    return kept?.request.ticket === ticket ? kept.request : { ticket, calls: [] };
  }

  async resume(given: approval.ResumeRequest, context: Execution): Promise<CodeModeOutput> {
    const signal = context.abortSignal;
    const kept = Array.isArray(given?.calls) && (await this.#find(given.ticket, signal));
    if (!kept) return { text: 'No paused script has this ticket.' };
    if (given.calls.length > 0 && !approval.isApproved(context.toolCallId, context.messages)) {
      throw new ToolError("resume_script needs a person's approval: `toolApproval` must not switch that off");
    }
    const rulings = kept.pending.length > 0 ? approval.rulingsFor(given, kept.request, kept.pending) : [];
    if (!rulings) return { text: `Nothing was done, as that is not what the script waits for.\n${invitation(kept.request.ticket)}` };

    const conversation = await Conversation.of(context.messages, this.journals);
    const { journal, store } = this.journals.open(kept.runId, kept.lines);
    return this.#conclude(await this.agent.resume(journal, { rulings, store, context, signal, state: conversation.state }), conversation);
  }

  async #find(ticket: string, signal?: AbortSignal): Promise<Kept | undefined> {
    const runId = approval.runIdOf(ticket);
    const lines = runId ? await this.journals.read(runId) : [];
    if (!runId || lines.length === 0) return undefined;
    const { pending = [], error } = await this.sandbox.replay(lines, { signal });
    if (error?.code === 'INVALID_REQUEST') throw new ToolError(`the script cannot go on: ${error.message}`);
    if (signal?.aborted) throw new ToolError('the script was cancelled');
    return { runId, lines, pending, request: approval.requestFor(approval.ticketFor(runId, lines), pending) };
  }

  /**
   * Stores a paused run or the new state, and makes the output. The model gets the reply even if
   * the store fails, or it would make the script's calls again.
   */
  async #conclude({ text, images, report, state }: Reply, conversation: Conversation, keep?: Journals['create']): Promise<CodeModeOutput> {
    const output: CodeModeOutput = images.length > 0 ? { text, images } : { text };
    try {
      if (report?.pending && report.journal) {
        const lines = linesOf(report.journal);
        await keep?.(report.runId, lines);
        output.text += `\n${invitation(approval.ticketFor(report.runId, lines))}`;
      }
      const { stateId, notices = [] } = state && report ? await conversation.update(this.agent, state, report.runId) : {};
      output.text = [output.text, ...notices].join('\n');
      if (stateId) output.stateId = stateId;
    } catch (error) {
      this.sandbox.hooks.onError(error, 'code mode');
      output.text += `\nThe server failed to keep ${report?.pending ? 'the paused script, so it cannot go on' : 'what the script stored'}.`;
    }
    return output;
  }
}

function invitation(ticket: string): string {
  return `To ask for the approval, call resume_script with: ${JSON.stringify({ ticket })}`;
}

const toModelOutput: NonNullable<ai.Tool<unknown, CodeModeOutput>['toModelOutput']> = ({ output: { text, images, stateId } }) => {
  const mark = stateId ? { providerOptions: { fuelcell: { stateId } } } : {};
  if (!images) return { type: 'text', value: text, ...mark };
  const files = images.map(({ data, mimeType }) => ({ type: 'file' as const, data: { type: 'data' as const, data }, mediaType: mimeType }));
  return { type: 'content', value: [{ type: 'text', text, ...mark }, ...files] };
};
