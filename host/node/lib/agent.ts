import { RunListener } from './listener.js';
import { perform } from './bridge.js';
import { decode } from './decode.js';
import { encodeOptions } from './encode.js';
import { native, type NativeAgent } from './native.js';
import type { Attendance, Journal, Resumption } from './options.js';
import type { Sandbox } from './sandbox.js';
import type { Definition, Namespace, Reply, State } from './schema.js';
import { attendance, resumption } from './task.js';

export interface AgentOptions {
  /** The most characters of a reply: 24,000 by default. */
  budget?: number;
  /** Declarations that are longer than this together are left to `search_tools`: 10,000 by default. */
  maxDescription?: number;
  /** What each namespace is for. */
  namespaces?: Namespace[];
  /** What earlier scripts of the conversation stored. */
  state?: State;
}

interface OwnState {
  /** Stands in for the agent's state, for a caller that keeps it elsewhere. The reply has the new one. */
  state?: State;
}

/**
 * The keys that one script changed, with their values before and after.
 * @internal
 */
export interface Change {
  before: State;
  after: State;
}

/**
 * The keys of a `Change` that are not kept, and the lines that tell the model so.
 * @internal
 */
export interface Loss {
  keys: string[];
  notices: string[];
}

/** A model's side of a sandbox, for one conversation: its tools, their replies, and what its scripts store. */
export class Agent<Context = any> {
  readonly #sandbox: Sandbox<Context>;
  readonly #agent: NativeAgent;

  constructor(sandbox: Sandbox<Context>, options: AgentOptions = {}) {
    this.#sandbox = sandbox;
    this.#agent = new native.Agent(sandbox.native, encodeOptions(options));
  }

  /** What the conversation's scripts have stored. */
  get state(): State {
    return decode(this.#agent.state());
  }

  /**
   * Says what each change loses if they are applied to `state` in order.
   * @internal
   */
  merge(state: State, changes: Change[]): Loss[] {
    return decode(this.#agent.merge(encodeOptions(state), encodeOptions(changes)));
  }

  /** The tools to give the model: `run_script`, and `search_tools` if there are many to call. */
  definitions(): Promise<Definition[]> {
    return perform(this.#agent, 'definitions');
  }

  /** Answers a model's call, whose arguments are an object or its JSON text. */
  async call(name: string, args: unknown, { state, ...given }: Attendance<Context> & OwnState = {}): Promise<Reply> {
    const call = { name, arguments: args ?? null, state, options: attendance(given) };
    return perform(this.#agent, { call }, new RunListener(this.#sandbox.hooks, given));
  }

  /** Goes on with a call whose run paused, from the journal in its reply's `report`. */
  async resume(journal: Journal, { state, ...given }: Resumption<Context> & OwnState = {}): Promise<Reply> {
    const resume = { ...resumption(journal, given), state };
    return perform(this.#agent, { resume }, new RunListener(this.#sandbox.hooks, given));
  }
}
