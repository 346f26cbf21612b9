// `ReadableStream`, with default readers only.

"use strict";

const { deferred, makeOpaque } = native;
const DONE = Object.freeze({ done: true, value: undefined });

class ReadableStream {
  #source;
  #strategy;
  /** A stream that is closing has chunks left. @type {"open" | "closing" | "closed" | "errored"} */
  #state = "open";
  /** @type {{ chunk: unknown, size: number }[]} */
  #queue = [];
  /** How much more the queue can take before it is full. */
  #room;
  /** @type {PromiseWithResolvers<{ done: boolean, value: any }>[]} */
  #reads = [];
  #ended = deferred();
  #locked = false;
  #isDisturbed = false;
  /** Whether the source is starting or pulling, and whether a pull was wanted meanwhile. */
  #isBusy = true;
  #pullsAgain = true;
  /** @type {SourceController} */
  #controller;

  static {
    native.isDisturbed = (stream) => stream.#isDisturbed;
  }

  /** @param {Source} source @param {Strategy} strategy */
  constructor(source = {}, strategy = {}) {
    this.#source = source;
    this.#strategy = strategy;
    this.#room = strategy.highWaterMark ?? (source.type === "bytes" ? 0 : 1);
    const room = () => (this.#state === "errored" ? null : this.#state === "closed" ? 0 : this.#room);
    this.#controller = {
      get desiredSize() {
        return room();
      },
      enqueue: (chunk) => this.#enqueue(chunk),
      close: () => {
        this.#mustBeOpen();
        this.#state = "closing";
        if (this.#queue.length === 0) this.#end("closed");
      },
      error: (reason) => this.#end("errored", reason),
    };
    this.#waitFor(source.start?.(this.#controller));
  }

  /** @param {Iterable<unknown> | AsyncIterable<unknown>} iterable */
  static from(iterable) {
    const items = (async function* () {
      yield* iterable;
    })();
    /** @param {SourceController} controller */
    const pull = async (controller) => {
      const { done, value } = await items.next();
      if (done) controller.close();
      else controller.enqueue(value);
    };
    return new ReadableStream({ pull, cancel: () => items.return() }, { highWaterMark: 0 });
  }

  #mustBeOpen() {
    if (this.#state !== "open") throw new TypeError("Invalid state: Controller is already closed");
  }

  /** @param {unknown} chunk */
  #enqueue(chunk) {
    this.#mustBeOpen();
    const read = this.#reads.shift();
    if (read) {
      read.resolve({ done: false, value: chunk });
    } else {
      const size = this.#strategy.size?.(chunk) ?? 1;
      this.#queue.push({ chunk, size });
      this.#room -= size;
    }
    this.#pull();
  }

  #pull() {
    if (this.#state !== "open" || (this.#reads.length === 0 && this.#room <= 0)) return;
    this.#pullsAgain = this.#isBusy;
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#waitFor(Promise.try(() => this.#source.pull?.(this.#controller)));
  }

  /** @param {unknown} work */
  #waitFor(work) {
    const goOn = () => {
      this.#isBusy = false;
      if (this.#pullsAgain) this.#pull();
    };
    Promise.resolve(work).then(goOn, this.#controller.error);
  }

  /** @param {"closed" | "errored"} state @param {unknown} [reason] */
  #end(state, reason) {
    if (this.#state === "closed" || this.#state === "errored") return;
    [this.#state, this.#queue] = [state, []];
    for (const read of this.#reads.splice(0)) {
      if (state === "closed") read.resolve({ ...DONE });
      else read.reject(reason);
    }
    if (state === "closed") this.#ended.resolve();
    else this.#ended.reject(reason);
  }

  /** @returns {Promise<{ done: boolean, value: any }>} */
  #read() {
    this.#isDisturbed = true;
    const next = this.#queue.shift();
    if (!next && this.#state !== "open") return this.#ended.promise.then(() => ({ ...DONE }));
    const read = /** @type {PromiseWithResolvers<any>} */ (Promise.withResolvers());
    if (next) {
      this.#room += next.size;
      if (this.#state === "closing" && this.#queue.length === 0) this.#end("closed");
      read.resolve({ done: false, value: next.chunk });
    } else {
      this.#reads.push(read);
    }
    this.#pull();
    return read.promise;
  }

  /** @param {unknown} reason */
  async #cancel(reason) {
    this.#isDisturbed = true;
    if (this.#state === "closed" || this.#state === "errored") return this.#ended.promise;
    this.#end("closed");
    await this.#source.cancel?.(reason);
  }

  get locked() {
    return this.#locked;
  }

  /** @param {unknown} [reason] */
  async cancel(reason) {
    if (this.#locked) throw new TypeError("Invalid state: ReadableStream is locked");
    return this.#cancel(reason);
  }

  /** @param {{ mode?: unknown }} [options] */
  getReader(options) {
    if (options?.mode !== undefined) throw new DOMException("BYOB readers are not supported", "NotSupportedError");
    if (this.#locked) throw new TypeError("Invalid state: ReadableStream is locked");
    this.#locked = true;
    let isReleased = false;
    const released = () => Promise.reject(new TypeError("Invalid state: The reader is not attached to a stream"));
    return {
      closed: this.#ended.promise,
      read: () => (isReleased ? released() : this.#read()),
      cancel: (/** @type {unknown} */ reason = undefined) => (isReleased ? released() : this.#cancel(reason)),
      releaseLock: () => {
        if (isReleased) return;
        [isReleased, this.#locked] = [true, false];
        for (const read of this.#reads.splice(0)) read.resolve(released());
      },
    };
  }

  async *values({ preventCancel = false } = {}) {
    const reader = this.getReader();
    try {
      for (let read; !(read = await reader.read()).done; ) yield read.value;
    } finally {
      if (!preventCancel && this.#state !== "errored") await reader.cancel();
      reader.releaseLock();
    }
  }

  [Symbol.asyncIterator]() {
    return this.values();
  }

  /**
   * @param {InstanceType<typeof WritableStream>} destination
   * @param {{ preventClose?: boolean, preventAbort?: boolean, preventCancel?: boolean, signal?: any }} options
   */
  async pipeTo(destination, { preventClose, preventAbort, preventCancel, signal } = {}) {
    const [reader, writer] = [this.getReader(), destination.getWriter()];
    const ignore = () => {};
    // Either of these ends the wait for a chunk that may never come.
    const stopped = deferred();
    writer.closed.catch(stopped.reject);
    signal?.addEventListener("abort", () => stopped.reject(signal.reason));
    const copy = async () => {
      signal?.throwIfAborted();
      for (let read; !(read = await reader.read()).done; ) await writer.write(read.value);
    };
    try {
      await Promise.race([stopped.promise, copy()]);
      if (!preventClose) await writer.close();
    } catch (error) {
      if (!preventAbort) await writer.abort(error).catch(ignore);
      if (!preventCancel) await reader.cancel(error).catch(ignore);
      throw error;
    } finally {
      reader.releaseLock();
      writer.releaseLock();
    }
  }

  /**
   * @template T
   * @param {{ writable: InstanceType<typeof WritableStream>, readable: T }} transform
   * @param {Parameters<ReadableStream["pipeTo"]>[1]} [options]
   */
  pipeThrough({ writable, readable }, options) {
    if (this.#locked || writable.locked) throw new TypeError("Invalid state: The stream is locked");
    // A failure reaches whoever reads the other end.
    this.pipeTo(writable, options).catch(() => {});
    return readable;
  }

  tee() {
    const reader = this.getReader();
    /** @type {Set<SourceController>} */
    const open = new Set();
    /** @type {Promise<void> | undefined} */
    let reading;
    const pull = () => {
      reading ??= reader.read().then(({ done, value }) => {
        reading = undefined;
        for (const branch of open) {
          if (done) branch.close();
          else branch.enqueue(value);
        }
        if (done) open.clear();
      });
      return reading;
    };
    const branch = () => {
      /** @type {SourceController} */
      let own;
      const cancel = (/** @type {unknown} */ reason) => open.delete(own) && open.size === 0 && reader.cancel(reason);
      return new ReadableStream({ start: (controller) => open.add((own = controller)), pull, cancel });
    };
    return [branch(), branch()];
  }
}

exports.ReadableStream = makeOpaque(ReadableStream);
