// This thread's link to Rust: it starts jobs, and hands each the messages that come for it.
import { AsyncResource } from 'node:async_hooks';
import * as timers from 'node:timers';
import { decode } from './decode.js';
import { borrowUtf8, encodeOptions } from './encode.js';
import { type OpenTicket, OpenTickets } from './tickets.js';
import { type Messages, native, type NativeBridge, type Target } from './native.js';
import type { CallRecord, NumberedEvent, Pending } from './schema.js';

/** A message about a call. It is one flat list, because V8 is slow to parse each nested one. */
export type AboutCall<Type = string, Rest = unknown> = [
  type: Type,
  job: number,
  ticket: number,
  id: number,
  tool: string,
  key: string,
  args: unknown,
  rest: Rest,
];

/**
 * A message that waits for an answer. A call ends with its handler's number, and a judgement with
 * the earlier calls that have changed.
 */
export type Question =
  | AboutCall<'call', number>
  | AboutCall<'judge', CallRecord[]>
  | [type: 'append', job: number, ticket: number, runId: string, index: number, lines: string[]]
  | [type: 'ask', job: number, ticket: number, pending: Pending[]];

type Message =
  | Question
  | [type: 'abandon', job: number, ticket: number]
  | [type: 'event', job: number, event: NumberedEvent]
  | [type: 'started', job: number]
  | [type: 'done', job: number, outcome: unknown]
  | [type: 'failed', job: number, reason: string];

export type Answer = [kind: 'value' | 'error' | 'unknown' | 'detailed' | 'hidden' | 'deferred', text: string];

export type Reply = (ticket: number, answer: Answer) => void;

/** The JavaScript side of a job. Its methods neither throw nor reject. */
export interface Listener {
  signal?: AbortSignal | undefined;
  /** Calls `reply` once, after it has returned. */
  answer?(question: Question, open: OpenTicket, reply: Reply): void;
  hear?(event: NumberedEvent): void;
}

/** From this length, Node turns text into UTF-8 faster than an addon can. */
const MIN_LONG_TEXT = 8192;

let bridge: NativeBridge | undefined;
const jobs = new Map<number, Job>();
let isDelivering = false;
const inbox: Messages[] = [];
let lastJob = 0;
let awaitedJobs = 0;
/** The steps that wait for the event loop to turn, once scripts have had their share of it. */
let postponed: (() => void)[] | undefined;
/** A copy that a test's fake timers cannot replace, since those would stop every run. */
const { setImmediate } = timers;

/** Does an operation of host/bindings. The outcome of one that starts a run is its handle. */
export function perform<T>(target: Target, operation: unknown, listener: Listener = {}): Promise<T> {
  return new Promise((resolve, reject) => new Job(listener, { resolve, reject }).begin(target, operation));
}

interface Settlers {
  resolve(outcome: any): void;
  reject(error: Error): void;
}

/**
 * One operation in Rust. As an `AsyncResource`, it gives its listener the `AsyncLocalStorage` of
 * whoever began it.
 */
export class Job extends AsyncResource {
  readonly #bridge = (bridge ??= new native.Bridge(awaitTurn));
  readonly #number = (lastJob = (lastJob + 1) >>> 0);
  readonly #open = new OpenTickets();
  /** The results that wait for others of the same moment, as the lines for `giveAll`. */
  #batch = '';
  readonly #listener: Listener;
  /** The promise's settlers, while the outcome is awaited and so keeps the process alive. */
  #settlers: Settlers | undefined;

  constructor(listener: Listener, settlers: Settlers) {
    super('fuelcell');
    this.#listener = listener;
    this.#settlers = settlers;
  }

  begin(target: Target, operation: unknown): void {
    const { signal } = this.#listener;
    if (signal && typeof signal.aborted !== 'boolean') throw new TypeError('signal must be an AbortSignal');
    const json = encodeOptions(operation);
    if (!postponed) return this.#begin(target, json);
    postponed.push(() => {
      try {
        if (this.#settlers) this.#begin(target, json);
      } catch (error) {
        this.#settlers?.reject(error as Error);
      }
    });
  }

  #begin(target: Target, operation: string): void {
    const { signal } = this.#listener;
    const messages = this.#bridge.begin(this.#number, target, operation, signal?.aborted === true);
    jobs.set(this.#number, this);
    if (awaitedJobs++ === 0) this.#bridge.keepAlive(true);
    signal?.addEventListener('abort', this);
    deliver(messages);
  }

  /** Cancels the job when its signal aborts. */
  handleEvent(): void {
    this.#flush();
    deliver(this.#bridge.cancel(this.#number));
  }

  /** Stops a job whose outcome nobody wants. */
  discard(): void {
    if (jobs.has(this.#number)) this.#end();
    this.#settlers = undefined;
    deliver(this.#bridge.discard(this.#number));
  }

  receive(message: Message): void {
    this.runInAsyncScope(this.#read, this, message);
  }

  #read(message: Message): void {
    switch (message[0]) {
      case 'done':
        return this.#end()?.resolve(message[2]);
      case 'failed':
        return this.#end()?.reject(new Error(message[2]));
      case 'started':
        // The job goes on, to answer the run's questions.
        return this.#release()?.resolve(this.#bridge.takeStarted(this.#number));
      case 'event':
        return this.#listener.hear?.(message[2]);
      case 'abandon':
        return this.#open.take(message[2])?.abandon();
      default:
        return this.#listener.answer?.(message, this.#open.add(message[2]), this.#reply);
    }
  }

  readonly #reply: Reply = (ticket, answer) => {
    if (postponed) postponed.push(() => this.#send(ticket, answer));
    else this.#send(ticket, answer);
  };

  /**
   * Sends an answer to Rust. Short results that come together are sent as one batch, as each send
   * wakes the run.
   */
  #send(ticket: number, [kind, text]: Answer): void {
    if (!this.#open.take(ticket)) return;
    if (kind !== 'value' || text.length >= MIN_LONG_TEXT) {
      this.#flush();
      return deliver(kind === 'value' ? this.#bridge.giveBytes(ticket, borrowUtf8(text)) : this.#bridge.answer(ticket, kind, text));
    }
    if (!this.#batch && this.#open.isEmpty) return deliver(this.#bridge.give(ticket, text));
    if (!this.#batch) void Promise.resolve().then(() => (postponed ? postponed.push(() => this.#flush()) : this.#flush()));
    this.#batch += `${ticket} ${text}\n`;
  }

  #flush(): void {
    const lines = this.#batch;
    this.#batch = '';
    if (lines) deliver(this.#bridge.giveAll(lines));
  }

  #end(): Settlers | undefined {
    jobs.delete(this.#number);
    this.#listener.signal?.removeEventListener('abort', this);
    this.#open.abandonAll();
    return this.#release();
  }

  #release(): Settlers | undefined {
    const settlers = this.#settlers;
    this.#settlers = undefined;
    if (settlers && --awaitedJobs === 0) this.#bridge.keepAlive(false);
    return settlers;
  }
}

/**
 * Postpones all work until the event loop has turned. A notification does not show that it has,
 * since Node delivers up to a thousand in a row.
 */
function awaitTurn(): void {
  if (postponed) return;
  const steps: (() => void)[] = (postponed = []);
  setImmediate(() => {
    postponed = undefined;
    deliver(bridge!.take());
    for (const step of steps) step();
  });
}

/**
 * Hands messages to their jobs in order. A tool may start or cancel a run, whose messages then wait
 * behind those that came before.
 */
function deliver(messages: Messages): void {
  if (isDelivering) return void inbox.push(messages);
  isDelivering = true;
  try {
    for (let next: Messages | undefined = messages; next; next = inbox.shift()) {
      if (typeof next === 'string') hand(next);
      else next.forEach(hand);
    }
  } finally {
    isDelivering = false;
  }
}

function hand(text: string): void {
  const message: Message | [type: 'spent'] = decode(text);
  if (message[0] === 'spent') awaitTurn();
  else jobs.get(message[1])?.receive(message);
}
