// `WritableStream`.

"use strict";

const { deferred, makeOpaque } = native;

class WritableStream {
  #sink;
  #strategy;
  /** @type {"open" | "closing" | "closed" | "errored"} */
  #state = "open";
  /** How much more the queue can take before it is full. */
  #room;
  /** Settles when the sink has done all that it was given, and never rejects. @type {Promise<unknown>} */
  #idle;
  #ended = deferred();
  #locked = false;
  /** @type {SinkController} */
  #controller = {
    error: (reason) => {
      if (this.#state !== "closed") this.#state = "errored";
      this.#ended.reject(reason);
    },
  };

  /** @param {Sink} sink @param {Strategy} strategy */
  constructor(sink = {}, strategy = {}) {
    this.#sink = sink;
    this.#strategy = strategy;
    this.#room = strategy.highWaterMark ?? 1;
    this.#idle = Promise.resolve(sink.start?.(this.#controller)).catch(this.#controller.error);
  }

  /** Has the sink do `work` in its turn. @param {() => unknown} work */
  async #inTurn(work) {
    const done = this.#idle.then(() => (this.#state === "errored" ? this.#ended.promise : work()));
    this.#idle = done.catch(this.#controller.error);
    await done;
  }

  async #refuse() {
    if (this.#state === "errored") await this.#ended.promise;
    throw new TypeError("Invalid state: WritableStream is closed");
  }

  /** @param {unknown} chunk */
  #write(chunk) {
    if (this.#state !== "open") return this.#refuse();
    const size = this.#strategy.size?.(chunk) ?? 1;
    this.#room -= size;
    return this.#inTurn(async () => {
      await this.#sink.write?.(chunk, this.#controller);
      this.#room += size;
    });
  }

  #close() {
    if (this.#state !== "open") return this.#refuse();
    this.#state = "closing";
    return this.#inTurn(async () => {
      await this.#sink.close?.();
      this.#state = "closed";
      this.#ended.resolve();
    });
  }

  /** @param {unknown} reason */
  async #abort(reason) {
    if (this.#state === "closed" || this.#state === "errored") return;
    this.#controller.error(reason);
    await this.#sink.abort?.(reason);
  }

  #mustBeFree() {
    if (this.#locked) throw new TypeError("Invalid state: WritableStream is locked");
  }

  get locked() {
    return this.#locked;
  }

  async close() {
    this.#mustBeFree();
    return this.#close();
  }

  /** @param {unknown} [reason] */
  async abort(reason) {
    this.#mustBeFree();
    return this.#abort(reason);
  }

  getWriter() {
    this.#mustBeFree();
    this.#locked = true;
    let isReleased = false;
    const released = () => Promise.reject(new TypeError("Invalid state: The writer is not attached to a stream"));
    const room = () => (this.#state === "errored" ? null : this.#state === "closed" ? 0 : this.#room);
    const ready = async () => {
      if (this.#room <= 0) await this.#idle;
      if (this.#state === "errored") await this.#ended.promise;
    };
    return {
      closed: this.#ended.promise,
      get desiredSize() {
        return room();
      },
      get ready() {
        return ready();
      },
      write: (/** @type {unknown} */ chunk) => (isReleased ? released() : this.#write(chunk)),
      close: () => (isReleased ? released() : this.#close()),
      abort: (/** @type {unknown} */ reason) => (isReleased ? released() : this.#abort(reason)),
      releaseLock: () => {
        if (!isReleased) [isReleased, this.#locked] = [true, false];
      },
    };
  }
}

exports.WritableStream = makeOpaque(WritableStream);
