/// <reference lib="esnext.disposable" preserve="true" />
import type { Hooks } from './listener.js';
import { perform } from './bridge.js';
import { decode } from './decode.js';
import { encodeOptions, wellFormed } from './encode.js';
import { translateRule } from './guard/patterns.js';
import { LiveRun } from './live.js';
import { native, type NativeRun, type NativeSandbox } from './native.js';
import type { Attendance, Journal, Limits, Report, ResumeOptions, RunOptions, SandboxOptions } from './options.js';
import type { Declared, Findings } from './schema.js';
import { newRun, resumedRun, type Task } from './task.js';
import { Toolbox } from './tools.js';

/** The options of a live run, whose events and rulings go through its handle. */
type Live<Options> = Omit<Options, 'onEvent' | 'attend'>;

/**
 * Runs scripts, each in a fresh instance. Make one and share it.
 *
 * Whatever a script or a tool does gives a report. A promise rejects only for faulty options.
 */
export class Sandbox<Context = any, Inputs = any> {
  /** @internal */
  readonly native: NativeSandbox;
  /** @internal */
  readonly hooks: Hooks;

  /** The first sandbox on a machine blocks for a few seconds, to compile the engine. */
  constructor(options: SandboxOptions<Inputs, Context> = {}) {
    const { hooks, json } = split(options);
    this.hooks = hooks;
    this.native = new native.Sandbox(json);
  }

  /** The limits in force, unless a run has its own. */
  get limits(): Required<Limits> {
    return JSON.parse(this.native.limits());
  }

  /** Runs a script until it ends, or pauses for a ruling. */
  async run<Value = unknown, Own = any>(code: string, options: RunOptions<Own, Context> = {}): Promise<Report<Value>> {
    return this.#perform('run', newRun(this.hooks, code, options));
  }

  /** Goes on with a run that paused or crashed, in any process. No finished call is made again. */
  async resume<Value = unknown, Own = any>(
    journal: Journal,
    options: ResumeOptions<Own, Context> = {},
  ): Promise<Report<Value>> {
    return this.#perform('run', resumedRun(this.hooks, journal, options));
  }

  /** Runs a journal's script again with no tools, and gives its report so far. */
  async replay<Value = unknown>(
    journal: Journal,
    options: Pick<Attendance, 'signal' | 'onEvent'> = {},
  ): Promise<Report<Value>> {
    return this.#perform('replay', resumedRun(this.hooks, journal, options));
  }

  /** Starts a run, and gives the handle through which to follow it and rule on its calls. */
  async start<Value = unknown, Own = any>(
    code: string,
    options: Live<RunOptions<Own, Context>> = {},
  ): Promise<LiveRun<Value>> {
    return new LiveRun(await this.#perform<NativeRun>('start', newRun(this.hooks, code, options)));
  }

  /** As `start`, for the run of a journal. */
  async startFrom<Value = unknown, Own = any>(
    journal: Journal,
    options: Live<ResumeOptions<Own, Context>> = {},
  ): Promise<LiveRun<Value>> {
    return new LiveRun(await this.#perform<NativeRun>('start', resumedRun(this.hooks, journal, options)));
  }

  /** Validates a script against this sandbox's tools, without running it. */
  async check(code: string): Promise<Findings> {
    return perform(this.native, { check: wellFormed(code) });
  }

  /** The TypeScript declarations of the tools that match a query, best first, or else of them all. */
  search(query = ''): Promise<Declared[]> {
    return perform(this.native, { search: query });
  }

  /** A few sentences that teach a model to write scripts for this sandbox. */
  prompt(): Promise<string> {
    return perform(this.native, 'prompt');
  }

  /** Stops the MCP servers. A sandbox that has none needs no closing. */
  async close(): Promise<void> {
    await perform(this.native, 'close');
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #perform<T>(operation: string, [task, listener]: Task): Promise<T> {
    return perform(this.native, { [operation]: task }, listener);
  }
}

/** Validates a script as a sandbox with these options would, without its engine or its MCP servers. */
export function check<Inputs>(code: string, options: SandboxOptions<Inputs> = {}): Findings {
  return decode(native.check(split(options).json, wellFormed(code)));
}

function split(options: SandboxOptions<any>): { hooks: Hooks; json: string } {
  const { tools, fallback, policy, onError = log, consent, mcp, textRules, prelude, ...others } = options;
  for (const [name, hook] of Object.entries({ policy, onError })) {
    if (hook !== undefined && typeof hook !== 'function') throw new TypeError(`${name} must be a function`);
  }
  const toolbox = new Toolbox({ tools, fallback });
  const json = encodeOptions({
    ...others,
    tools: toolbox.described,
    policy: policy !== undefined,
    consent: consent === true ? [] : consent || undefined,
    mcp: typeof mcp === 'string' ? { file: mcp } : mcp && { config: mcp },
    textRules: textRules?.map(translateRule),
    prelude: prelude && wellFormed(prelude),
  });
  return { hooks: { toolbox, policy, onError }, json };
}

function log(error: unknown, source: string): void {
  console.error('fuelcell: %s failed:', source, error);
}
