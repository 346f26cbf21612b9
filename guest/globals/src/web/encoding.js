// `TextEncoder` and `TextDecoder`.

"use strict";

/** The Encoding Standard's labels for the encodings that we have. @type {[Encoding, string][]} */
const LABELS = [
  ["utf-8", "utf-8 utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8"],
  ["utf-16le", "utf-16le utf-16 ucs-2 unicode unicodefeff csunicode iso-10646-ucs-2"],
  [
    "windows-1252",
    "windows-1252 latin1 iso-8859-1 ascii us-ascii cp1252 x-cp1252 l1 iso8859-1 iso88591 iso_8859-1 " +
      "iso_8859-1:1987 iso-ir-100 csisolatin1 cp819 ibm819 ansi_x3.4-1968",
  ],
];
const NO_BYTES = new Uint8Array();

/** @param {unknown} input */
function viewOf(input) {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  const message = 'The "input" argument must be an instance of ArrayBuffer or ArrayBufferView.';
  throw Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" });
}

exports.TextEncoder = class TextEncoder {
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
    return { read: native.decode(whole, "utf-8", false).length, written: whole.length };
  }
};

exports.TextDecoder = class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** The start of a character that the last chunk left unfinished. */
  #held = NO_BYTES;
  #atStart = true;

  /** @param {{ fatal?: unknown, ignoreBOM?: unknown } | null} [options] */
  constructor(label = "utf-8", options) {
    const wanted = `${label}`.trim().toLowerCase();
    const found = LABELS.find(([, labels]) => labels.split(" ").includes(wanted));
    if (!found) {
      const error = new RangeError(`The "${label}" encoding is not supported`);
      throw Object.assign(error, { code: "ERR_ENCODING_NOT_SUPPORTED" });
    }
    this.#encoding = found[0];
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return this.#encoding;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /** @param {unknown} input @param {{ stream?: unknown } | null} [options] */
  decode(input = NO_BYTES, options) {
    let bytes = viewOf(input);
    if (this.#held.length > 0) {
      const joined = new Uint8Array(this.#held.length + bytes.length);
      joined.set(this.#held);
      joined.set(bytes, this.#held.length);
      bytes = joined;
    }
    const end = options?.stream ? native.wholeLength(bytes, this.#encoding) : bytes.length;
    const dropsBOM = this.#atStart && !this.#ignoreBOM;
    this.#held = bytes.slice(end);
    this.#atStart = !options?.stream || (this.#atStart && end === 0);

    const text = native.decode(bytes.subarray(0, end), this.#encoding, this.#fatal);
    if (text === undefined) {
      const error = new TypeError(`The encoded data was not valid for encoding ${this.#encoding}`);
      throw Object.assign(error, { code: "ERR_ENCODING_INVALID_ENCODED_DATA" });
    }
    return dropsBOM && text[0] === "\ufeff" ? text.slice(1) : text;
  }
};
