// `CompressionStream` and `DecompressionStream`.

"use strict";

const { makeOpaque, viewOf } = native;
const NO_BYTES = new Uint8Array();
/** Scripts write and close before they read, so output never holds back a write. */
const UNBOUNDED = { highWaterMark: Infinity };

/** @param {(format: string) => Coder | undefined} create @param {unknown} format @returns {Transformer} */
function transformer(create, format) {
  const coder = create(`${format}`);
  if (!coder) throw new TypeError(`The format '${format}' is not supported: use 'gzip', 'deflate' or 'deflate-raw'`);
  /** @param {Uint8Array} bytes @param {boolean} isLast @param {TransformController} controller */
  const feed = (bytes, isLast, controller) => {
    const output = coder(bytes, isLast);
    if (typeof output === "string") throw new TypeError(`The data is not valid ${format}: ${output}`);
    for (const chunk of output) controller.enqueue(new Uint8Array(chunk));
  };
  return {
    // Node also takes text.
    transform: (chunk, controller) =>
      feed(viewOf(typeof chunk === "string" ? native.encode(chunk, "utf-8") : chunk, "chunk"), false, controller),
    flush: (controller) => feed(NO_BYTES, true, controller),
  };
}

class CompressionStream extends TransformStream {
  /** @param {unknown} format */
  constructor(format) {
    super(transformer(native.compressor, format), {}, UNBOUNDED);
  }
}

class DecompressionStream extends TransformStream {
  /** @param {unknown} format */
  constructor(format) {
    super(transformer(native.decompressor, format), {}, UNBOUNDED);
  }
}

exports.CompressionStream = makeOpaque(CompressionStream);
exports.DecompressionStream = makeOpaque(DecompressionStream);
