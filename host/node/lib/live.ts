import { Job, perform } from './bridge.js';
import type { NativeRun } from './native.js';
import type { Report, Rulings } from './options.js';
import type { NumberedEvent, Pending, Ruling } from './schema.js';
import { listRulings } from './task.js';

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
    await perform(this.#run, { rule: Array.isArray(rulings) ? rulings : listRulings(rulings) });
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
    let queue!: ReadableStreamDefaultController<NumberedEvent>;
    const stream = new ReadableStream<NumberedEvent>({
      start: controller => void (queue = controller),
      cancel: () => job.discard(),
    });
    const settlers = { resolve: () => queue.close(), reject: (error: Error) => queue.error(error) };
    const job = new Job({ hear: event => queue.enqueue(event) }, settlers);
    job.begin(this.#run, { events: from });
    yield* stream;
  }

  [Symbol.asyncIterator](): AsyncGenerator<NumberedEvent, void> {
    return this.events();
  }

  #keepAlive(): void {
    void this.pending();
  }
}
