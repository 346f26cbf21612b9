// `CompressionStream` and `DecompressionStream`.

"use strict";

const { makeOpaque, viewOf } = native;
// The classes are taken now, as a script may replace the globals.
const [Readable, Writable] = [ReadableStream, WritableStream];
/** Coding pauses while this much output is unread. @type {Strategy} */
const OUTPUT = { highWaterMark: 256 << 10, size: (chunk) => /** @type {Uint8Array} */ (chunk).length };

/** Scripts write and close before they read, so a write never waits, and its bytes are queued. */
class Coding {
  #readable;
  #writable;

  /** @param {(format: string) => Coder | undefined} create @param {unknown} format */
  constructor(create, format) {
    const coder = create(`${format}`);
    if (!coder) throw new TypeError(`The format '${format}' is not supported: use 'gzip', 'deflate' or 'deflate-raw'`);
    /** @type {{ bytes: Uint8Array, isLast: boolean }[]} */
    const waiting = [];
    /** @type {SourceController} */
    let output;
    /** @type {SinkController} */
    let input;

    const run = () => {
      while (waiting.length > 0 && (output.desiredSize ?? 0) > 0) {
        const next = waiting[0];
        const step = coder(next.bytes, next.isLast);
        if (typeof step === "string") throw new TypeError(`The data is not valid ${format}: ${step}`);
        const [read, piece] = step;
        next.bytes = next.bytes.subarray(read);
        if (piece.byteLength > 0) output.enqueue(new Uint8Array(piece));
        else if (read === 0 && waiting.shift()?.isLast) output.close();
      }
    };
    /** @param {unknown} chunk @param {boolean} isLast */
    const feed = (chunk, isLast) => {
      // Node also takes text.
      const entry = { bytes: viewOf(typeof chunk === "string" ? native.encode(chunk, "utf-8") : chunk, "chunk"), isLast };
      waiting.push(entry);
      run();
      // The writer may use its buffer again.
      entry.bytes = entry.bytes.slice();
    };
    /** A failure ends both sides. @param {() => void} work */
    const guarded = (work) => {
      try {
        work();
      } catch (error) {
        output.error(error);
        input.error(error);
        throw error;
      }
    };

    /** @type {Source} */
    const source = { start: (own) => (output = own), pull: () => guarded(run), cancel: (reason) => input.error(reason) };
    this.#readable = new Readable(source, OUTPUT);
    this.#writable = new Writable({
      start: (own) => (input = own),
      write: (chunk) => guarded(() => feed(chunk, false)),
      close: () => guarded(() => feed("", true)),
      abort: (reason) => output.error(reason),
    });
  }

  get readable() {
    return this.#readable;
  }

  get writable() {
    return this.#writable;
  }
}

class CompressionStream extends Coding {
  /** @param {unknown} format */
  constructor(format) {
    super(native.compressor, format);
  }
}

class DecompressionStream extends Coding {
  /** @param {unknown} format */
  constructor(format) {
    super(native.decompressor, format);
  }
}

exports.CompressionStream = makeOpaque(CompressionStream);
exports.DecompressionStream = makeOpaque(DecompressionStream);
