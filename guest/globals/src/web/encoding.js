// `TextEncoder` and `TextDecoder`, and their streams.

"use strict";

const { makeOpaque, viewOf } = native;
const NO_BYTES = new Uint8Array();

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(native.encode(`${text}`, "utf-8"));
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    // No unit takes less than a byte. One more keeps a surrogate pair at the edge whole.
    const fitting = this.encode(text.slice(0, target.length + 1)).subarray(0, target.length);
    const whole = fitting.subarray(0, native.wholeLength(fitting, "utf-8"));
    target.set(whole);
    return { read: native.decode(whole, "utf-8").length, written: whole.length };
  }
}

class TextDecoder {
  #decoder;
  #fatal;
  #ignoreBOM;

  /** @param {{ fatal?: unknown, ignoreBOM?: unknown } | null} [options] */
  constructor(label = "utf-8", options) {
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    const decoder = native.decoder(`${label}`, this.#fatal, this.#ignoreBOM);
    if (!decoder) {
      const error = new RangeError(`The "${label}" encoding is not supported`);
      throw Object.assign(error, { code: "ERR_ENCODING_NOT_SUPPORTED" });
    }
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /** @param {unknown} input @param {{ stream?: unknown } | null} [options] */
  decode(input = NO_BYTES, options) {
    const text = this.#decoder.decode(viewOf(input, "input"), !options?.stream);
    if (text === undefined) {
      const error = new TypeError(`The encoded data was not valid for encoding ${this.encoding}`);
      throw Object.assign(error, { code: "ERR_ENCODING_INVALID_ENCODED_DATA" });
    }
    return text;
  }
}

class TextEncoderStream extends TransformStream {
  constructor() {
    // The first half of a surrogate pair waits for the next chunk.
    let held = "";
    /** @param {string} text @param {TransformController} controller */
    const send = (text, controller) => text && controller.enqueue(new TextEncoder().encode(text));
    super({
      transform(chunk, controller) {
        const text = `${held}${chunk}`;
        held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        send(text.slice(0, text.length - held.length), controller);
      },
      flush: (controller) => send(held, controller),
    });
  }

  get encoding() {
    return "utf-8";
  }
}

class TextDecoderStream extends TransformStream {
  #decoder;

  /** @param {ConstructorParameters<typeof TextDecoder>} settings */
  constructor(...settings) {
    const decoder = new TextDecoder(...settings);
    /** @param {string} text @param {TransformController} controller */
    const send = (text, controller) => text && controller.enqueue(text);
    super({
      transform: (chunk, controller) => send(decoder.decode(chunk, { stream: true }), controller),
      flush: (controller) => send(decoder.decode(), controller),
    });
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

exports.TextEncoder = TextEncoder;
exports.TextDecoder = TextDecoder;
exports.TextEncoderStream = makeOpaque(TextEncoderStream);
exports.TextDecoderStream = makeOpaque(TextDecoderStream);
