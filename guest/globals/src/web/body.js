// `Blob` and `Response`, with which scripts turn bytes into a stream and back.

"use strict";

const { isDisturbed, makeOpaque, viewOf } = native;
// The class is taken now, as a script may replace the global.
const Readable = ReadableStream;
/** @type {(part: unknown) => Uint8Array} */
let bytesOf;

/** @param {Uint8Array[]} parts */
function join(parts) {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((offset, part) => (joined.set(part, offset), offset + part.length), 0);
  return joined;
}

/** As the standard has it, a byte order mark is dropped. @param {Uint8Array} bytes */
function textOf(bytes) {
  return native.decode(bytes.subarray(bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0), "utf-8");
}

class Blob {
  #bytes;
  #type;

  static {
    bytesOf = (part) => {
      if (part instanceof Blob) return part.#bytes;
      const isBinary = ArrayBuffer.isView(part) || part instanceof ArrayBuffer;
      return viewOf(isBinary ? part : native.encode(`${part}`, "utf-8"), "part");
    };
  }

  /** @param {Iterable<unknown>} parts @param {{ type?: unknown } | null} [options] */
  constructor(parts = [], options) {
    if (typeof parts !== "object") throw new TypeError('The "sources" argument must be a sequence');
    this.#bytes = join([...parts].map(bytesOf));
    const type = `${options?.type ?? ""}`;
    this.#type = /[^ -~]/.test(type) ? "" : type.toLowerCase();
  }

  get size() {
    return this.#bytes.length;
  }

  get type() {
    return this.#type;
  }

  /** @param {number} [start] @param {number} [end] @param {string} [type] */
  slice(start, end, type) {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async bytes() {
    return this.#bytes.slice();
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async text() {
    return textOf(this.#bytes);
  }

  stream() {
    return Readable.from(this.size > 0 ? [this.#bytes.slice()] : []);
  }

  [native.customInspect]() {
    return `Blob { size: ${this.size}, type: '${this.type}' }`;
  }
}

/** Node also takes an async iterable of bytes or texts. @param {any} body */
function streamOf(body) {
  if (body === null || body instanceof Readable) return body;
  if (typeof body[Symbol.asyncIterator] !== "function") return new Blob([body]).stream();
  return Readable.from(
    (async function* () {
      for await (const chunk of body) yield bytesOf(chunk).slice();
    })(),
  );
}

class Response {
  #body;
  #type;
  #status;
  #statusText;

  /** @param {unknown} body @param {{ status?: number, statusText?: string, headers?: unknown } | null} [init] */
  constructor(body = null, init) {
    const { status = 200, statusText = "", headers } = init ?? {};
    if (headers !== undefined) void this.headers;
    if (body instanceof Readable && (body.locked || isDisturbed(body))) {
      throw new TypeError("Response body object should not be disturbed or locked");
    }
    this.#body = streamOf(body);
    this.#type = body instanceof Blob ? body.type : typeof body === "string" ? "text/plain;charset=utf-8" : "";
    this.#status = Math.trunc(status);
    if (!(this.#status >= 200 && this.#status <= 599)) throw new RangeError("The status must be from 200 to 599");
    if (body !== null && [204, 205, 304].includes(this.#status)) throw new TypeError(`A Response with the status ${status} has no body`);
    this.#statusText = statusText;
  }

  /** @returns {never} */
  get headers() {
    throw new DOMException("The headers of a Response are not supported", "NotSupportedError");
  }

  get status() {
    return this.#status;
  }

  get statusText() {
    return this.#statusText;
  }

  get ok() {
    return this.#status < 300;
  }

  get url() {
    return "";
  }

  get type() {
    return "default";
  }

  get redirected() {
    return false;
  }

  get body() {
    return this.#body;
  }

  get bodyUsed() {
    return this.#body !== null && isDisturbed(this.#body);
  }

  async bytes() {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    const chunks = [];
    for await (const chunk of this.#body ?? []) {
      if (!(chunk instanceof Uint8Array)) throw new TypeError("Received non-Uint8Array chunk");
      chunks.push(chunk);
    }
    return join(chunks);
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  async blob() {
    return new Blob([await this.bytes()], { type: this.#type });
  }

  async text() {
    return textOf(await this.bytes());
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

exports.Blob = makeOpaque(Blob);
exports.Response = makeOpaque(Response);
