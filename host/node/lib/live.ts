import { Job, perform } from './bridge.js';
import type { NativeRun } from './native.js';
import type { Report, Rulings } from './options.js';
import { listRulings } from './rulings.js';
import type { NumberedEvent, Pending, Ruling } from './schema.js';

/** A run that has been started. It keeps the process alive, except while it waits for a ruling. */
export class LiveRun<Value = unknown> {
  readonly id: string;
  readonly #run: NativeRun;

  /** @internal */
  constructor(run: NativeRun) {
    this.#run = run;
    this.id = run.id();
    this.#keepAlive();
  }

  /** Waits until nothing can move without a ruling, and gives the calls that need one. An ended run has none. */
  pending(): Promise<Pending[]> {
    return perform(this.#run, 'pending');
  }

  /** Waits as `pending` does, and gives the report so far. */
  report(): Promise<Report<Value>> {
    return perform(this.#run, 'report');
  }

  /** Takes all of the rulings or none, and resolves once the journal has them. */
  async rule(rulings: Rulings | Ruling[]): Promise<void> {
    await perform(this.#run, { rule: [listRulings(rulings), null] });
    this.#keepAlive();
  }

  /** Starts no further call, waits for those in flight, and gives a report with the journal to resume. */
  pause(): Promise<Report<Value>> {
    return perform(this.#run, 'pause');
  }

  /** Ends the run, and gives its report. */
  cancel(): Promise<Report<Value>> {
    this.#run.cancel();
    return this.report();
  }

  /** The run's events from this number on, past ones included, until it has ended. */
  async *events(from = 0): AsyncGenerator<NumberedEvent, void> {
    // A stream takes quadratic time over a long backlog, so this takes all that has come at once.
    const heard: NumberedEvent[] = [];
    let wake = () => {};
    let ending: { error?: Error } | undefined;
    const end = (error?: Error) => ((ending = { error }), wake());
    const job = new Job({ hear: event => (heard.push(event), wake()) }, { resolve: () => end(), reject: end });
    job.begin(this.#run, { events: from });
    try {
      while (heard.length > 0 || !ending) {
        if (heard.length === 0) await new Promise<void>(resolve => (wake = resolve));
        yield* heard.splice(0);
      }
    } finally {
      job.discard();
    }
    if (ending.error) throw ending.error;
  }

  [Symbol.asyncIterator](): AsyncGenerator<NumberedEvent, void> {
    return this.events();
  }

  #keepAlive(): void {
    void this.pending();
  }
}
