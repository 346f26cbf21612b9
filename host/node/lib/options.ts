// What a sandbox and a run can be given.
import type { TextRule } from './guard/patterns.js';
import type { CallRecord, Level, Limit, NumberedEvent, Pending, Report as AnyReport, Ruling, State } from './schema.js';
import type { Call, ToolOptions } from './tools.js';

/** The outcome of a run, whose script is expected to return a `Value`. */
export interface Report<Value = unknown> extends AnyReport {
  value?: Value;
}

export type Limits = Partial<Record<Limit, number>>;

export type Decision = 'allow' | 'ask' | { deny: string };

/** Judges a call that the lists let through, knowing the run's earlier calls. If it throws, the call is denied. */
export type Policy<Context = any> = (
  call: Call<Context>,
  history: readonly CallRecord[],
) => Decision | PromiseLike<Decision>;

/** Where journals are written ahead, so that a run survives its process. */
export interface JournalStore {
  /** Adds the lines durably, and must fail unless the run has exactly `index` lines so far. */
  append(runId: string, index: number, lines: string[]): unknown;
}

/** The text of a journal, its lines from a store, or its file, which a resume locks and appends to. */
export type Journal = string | readonly string[] | { file: string };

/** What a run takes from its sandbox, unless it has its own. */
interface Settings {
  level?: Level;
  limits?: Limits;
  /** An IANA name. UTC by default. */
  timeZone?: string;
  /** JSON values, which scripts get frozen. */
  globals?: Record<string, unknown>;
  /** Trusted JavaScript that runs before the script. */
  prelude?: string;
}

export interface SandboxOptions<Inputs = Record<string, unknown>, Context = any>
  extends Settings,
    ToolOptions<Inputs, Context> {
  /** MCP servers whose tools scripts may call: the path of their file, or what it would hold. */
  mcp?: string | object;
  /** Globs. Only the tools that match may be called. */
  allow?: readonly string[];
  /** Globs of the tools that may not be called. */
  block?: readonly string[];
  /** Globs of the tools whose calls wait for an approval. */
  ask?: readonly string[];
  /** Destructive tools need an approval, unless they match one of these globs. */
  consent?: boolean | readonly string[];
  policy?: Policy<Context>;
  /** Gets the exceptions that scripts must not read. By default they go to `console.error`. */
  onError?: (error: unknown, source: string) => void;
  /** The language of scripts, if it is not to follow the level. */
  preset?: 'agentscript' | 'full';
  validate?: boolean;
  transform?: boolean;
  textRules?: readonly TextRule[];
  maxConcurrentRuns?: number;
  /** How long a live run keeps its instance while it waits for a ruling. */
  parkAfterMs?: number;
  /** Whether the compiled engine is kept on disk for later processes, as it is by default. */
  cache?: boolean;
  cacheDir?: string;
}

type Attended = Rulings | Ruling[] | null | void;

/** How the caller takes part in a run. */
export interface Attendance<Context = any> {
  /** Cancels the run, which still gives a report. */
  signal?: AbortSignal | undefined;
  /** For tools and the policy. The script cannot see it. */
  context?: Context;
  onEvent?: (event: NumberedEvent) => unknown;
  /** Rules on the calls that wait, while the run lives. With no rulings, the run pauses. */
  attend?: (pending: Pending[], signal: AbortSignal) => Attended | PromiseLike<Attended>;
  /** The report has the journal even if the run does not pause. */
  record?: boolean;
  store?: JournalStore;
  /** A new file, to which the journal is written ahead. */
  journalFile?: string;
}

/** Answers to pending calls, by their ids. */
export interface Rulings {
  approve?: readonly number[];
  deny?: readonly number[];
  /** Results, given without the tool. */
  answer?: Record<number, unknown>;
  /** Messages of failure, given without the tool. */
  fail?: Record<number, string>;
  /** The long form, which can also give a reason or approve a whole tool. */
  rulings?: readonly Ruling[];
}

export interface Resumption<Context = any> extends Omit<Attendance<Context>, 'journalFile'>, Rulings {
  /** Approves every call that now waits for an approval. */
  approveAll?: boolean;
  /** Globs of the tools that need no consent in this resume. */
  trust?: readonly string[];
}

export interface RunOptions<Inputs = Record<string, unknown>, Context = any>
  extends Settings,
    ToolOptions<Inputs, Context>,
    Attendance<Context> {
  /** What the script can `load`. */
  state?: State | undefined;
  /** Fixes the script's random numbers. */
  seed?: number | bigint;
}

export interface ResumeOptions<Inputs = Record<string, unknown>, Context = any>
  extends ToolOptions<Inputs, Context>,
    Resumption<Context> {}
