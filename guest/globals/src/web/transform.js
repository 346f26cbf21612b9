// `TransformStream`.

"use strict";

const { deferred, makeOpaque } = native;
// The classes are taken now, as a script may replace the globals.
const [Readable, Writable] = [ReadableStream, WritableStream];

class TransformStream {
  #readable;
  #writable;

  /** @param {Transformer} transformer @param {Strategy} writableStrategy @param {Strategy} readableStrategy */
  constructor(transformer = {}, writableStrategy = {}, readableStrategy = {}) {
    /** @type {SourceController} */
    let output;
    /** @type {SinkController} */
    let input;
    /** Pending while the reader wants no more, which holds back the next write. */
    let demand = deferred();
    let isWanted = false;
    let isClosed = false;

    // `flush` may terminate the stream, which then closes.
    const closeOutput = () => {
      if (!isClosed) output.close();
      isClosed = true;
    };

    /** @param {unknown} reason */
    const stopInput = (reason) => {
      input.error(reason);
      demand.reject(reason);
    };
    /** @type {TransformController} */
    const controller = {
      get desiredSize() {
        return output.desiredSize;
      },
      enqueue(chunk) {
        if (isWanted) [isWanted, demand] = [false, deferred()];
        output.enqueue(chunk);
      },
      error(reason) {
        output.error(reason);
        stopInput(reason);
      },
      terminate() {
        closeOutput();
        stopInput(new TypeError("Invalid state: TransformStream has been terminated"));
      },
    };
    /** A failure of the transformer ends both sides. @param {() => unknown} work */
    const guarded = async (work) => {
      try {
        await work();
      } catch (error) {
        controller.error(error);
        throw error;
      }
    };

    /** @type {Source} */
    const source = {
      start: (own) => (output = own),
      pull() {
        isWanted = true;
        demand.resolve();
      },
      cancel(reason) {
        stopInput(reason);
        return transformer.cancel?.(reason);
      },
    };
    /** @type {Sink} */
    const sink = {
      start(own) {
        input = own;
        return guarded(() => transformer.start?.(controller));
      },
      async write(chunk) {
        await demand.promise;
        await guarded(() => (transformer.transform ? transformer.transform(chunk, controller) : controller.enqueue(chunk)));
      },
      async close() {
        await guarded(() => transformer.flush?.(controller));
        closeOutput();
      },
      abort(reason) {
        controller.error(reason);
        return transformer.cancel?.(reason);
      },
    };
    this.#readable = new Readable(source, { highWaterMark: 0, ...readableStrategy });
    this.#writable = new Writable(sink, writableStrategy);
  }

  get readable() {
    return this.#readable;
  }

  get writable() {
    return this.#writable;
  }
}

exports.TransformStream = makeOpaque(TransformStream);
