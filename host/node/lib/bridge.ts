// This thread's way to Rust: it starts jobs, and hands each the letters that come for it.
import { AsyncResource } from 'node:async_hooks';
import * as timers from 'node:timers';
import { decode } from './decode.js';
import { borrowUtf8, encodeOptions } from './encode.js';
import { type Letters, native, type NativeBridge, type Target } from './native.js';
import type { CallRecord, NumberedEvent, Pending } from './schema.js';

export type CallInfo = [id: number, tool: string, key: string, args: unknown];

/** A letter that waits for an answer. */
export type Question =
  | [type: 'call', job: number, ticket: number, call: CallInfo, handler: number]
  | [type: 'judge', job: number, ticket: number, call: CallInfo, news: CallRecord[]]
  | [type: 'append', job: number, ticket: number, runId: string, index: number, lines: string[]]
  | [type: 'ask', job: number, ticket: number, pending: Pending[]];

type Letter =
  | Question
  | [type: 'abandon', job: number, ticket: number]
  | [type: 'event', job: number, event: NumberedEvent]
  | [type: 'started', job: number]
  | [type: 'done', job: number, outcome: unknown]
  | [type: 'failed', job: number, reason: string];

export type Answer = [kind: 'value' | 'error' | 'unknown' | 'detailed' | 'hidden' | 'deferred', text: string];

/** The JavaScript side of a job. Its methods neither throw nor reject. */
export interface Listener {
  signal?: AbortSignal | undefined;
  answer?(question: Question, interest: Interest): Promise<Answer>;
  hear?(event: NumberedEvent): void;
}

/** Whether an answer is still wanted. The signal is made on demand, as it costs as much as a call. */
export class Interest {
  isLost = false;
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isLost) this.#controller.abort();
    return this.#controller.signal;
  }

  lose(): void {
    this.isLost = true;
    this.#controller?.abort();
  }
}

/** From this length, Node turns text into UTF-8 faster than an addon can. */
const MIN_LONG_TEXT = 8192;

let bridge: NativeBridge | undefined;
const jobs = new Map<number, Job>();
const inbox: string[] = [];
let lastJob = 0;
let awaitedJobs = 0;
/** The steps that wait for the event loop to turn, once scripts have had their share of it. */
let postponed: (() => void)[] | undefined;
/** Taken now, as a test's fake timers would stop every run. */
const { setImmediate } = timers;

/** Does an operation of host/bindings. The outcome of one that starts a run is its handle. */
export function perform<T>(target: Target, operation: unknown, listener: Listener = {}): Promise<T> {
  return new Promise((resolve, reject) => new Job(listener, { resolve, reject }).begin(target, operation));
}

interface Settlers {
  resolve(outcome: any): void;
  reject(error: Error): void;
}

/** As an `AsyncResource`, it gives its listener the `AsyncLocalStorage` of whoever began it. */
export class Job extends AsyncResource {
  readonly #bridge = (bridge ??= new native.Bridge(awaitTurn));
  readonly #number = (lastJob = (lastJob + 1) >>> 0);
  readonly #open = new Map<number, Interest>();
  readonly #listener: Listener;
  /** Present while the outcome is awaited, which keeps the process alive. */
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
    const letters = this.#bridge.begin(this.#number, target, operation, signal?.aborted === true);
    jobs.set(this.#number, this);
    if (awaitedJobs++ === 0) this.#bridge.keepAlive(true);
    signal?.addEventListener('abort', this);
    deliver(letters);
  }

  /** Hears the signal. */
  handleEvent(): void {
    deliver(this.#bridge.cancel(this.#number));
  }

  /** Stops a job whose outcome nobody wants. */
  discard(): void {
    if (jobs.has(this.#number)) this.#end();
    this.#settlers = undefined;
    deliver(this.#bridge.discard(this.#number));
  }

  receive(letter: Letter): void {
    this.runInAsyncScope(this.#read, this, letter);
  }

  #read(letter: Letter): void {
    switch (letter[0]) {
      case 'done':
        return this.#end()?.resolve(letter[2]);
      case 'failed':
        return this.#end()?.reject(new Error(letter[2]));
      case 'started':
        // The job goes on, to answer the run's questions.
        return this.#release()?.resolve(this.#bridge.takeStarted(this.#number));
      case 'event':
        return this.#listener.hear?.(letter[2]);
      case 'abandon':
        this.#open.get(letter[2])?.lose();
        return void this.#open.delete(letter[2]);
      default:
        return this.#answer(letter);
    }
  }

  #answer(question: Question): void {
    const ticket = question[2];
    const interest = new Interest();
    this.#open.set(ticket, interest);
    void this.#listener.answer?.(question, interest).then(([kind, text]) => {
      if (postponed) postponed.push(() => this.#send(ticket, kind, text));
      else this.#send(ticket, kind, text);
    });
  }

  #send(ticket: number, kind: string, text: string): void {
    if (!this.#open.delete(ticket)) return;
    if (kind !== 'value') deliver(this.#bridge.answer(ticket, kind, text));
    else if (text.length < MIN_LONG_TEXT) deliver(this.#bridge.give(ticket, text));
    else deliver(this.#bridge.giveBytes(ticket, borrowUtf8(text)));
  }

  #end(): Settlers | undefined {
    jobs.delete(this.#number);
    this.#listener.signal?.removeEventListener('abort', this);
    for (const interest of this.#open.values()) interest.lose();
    this.#open.clear();
    return this.#release();
  }

  #release(): Settlers | undefined {
    const settlers = this.#settlers;
    this.#settlers = undefined;
    if (settlers && --awaitedJobs === 0) this.#bridge.keepAlive(false);
    return settlers;
  }
}

/** Node delivers up to a thousand notifications in a row, so one alone does not show that the loop has turned. */
function awaitTurn(): void {
  if (postponed) return;
  const steps: (() => void)[] = (postponed = []);
  setImmediate(() => {
    postponed = undefined;
    deliver(bridge!.take());
    for (const step of steps) step();
  });
}

/** A tool may start or cancel a run, whose letters must then wait behind those that came before. */
function deliver(letters: Letters): void {
  const isDelivering = inbox.length > 0;
  if (typeof letters === 'string') inbox.push(letters);
  else for (const letter of letters) inbox.push(letter);
  if (isDelivering) return;
  try {
    for (const text of inbox) {
      const letter: Letter | [type: 'spent'] = decode(text);
      if (letter[0] === 'spent') awaitTurn();
      else jobs.get(letter[1])?.receive(letter);
    }
  } finally {
    inbox.length = 0;
  }
}
