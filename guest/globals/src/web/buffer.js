// The everyday part of Node's `Buffer`.

"use strict";

/** @type {Map<string, Encoding>} */
const ENCODINGS = new Map([
  ["utf8", "utf-8"],
  ["utf-8", "utf-8"],
  ["utf16le", "utf-16le"],
  ["utf-16le", "utf-16le"],
  ["ucs2", "utf-16le"],
  ["ucs-2", "utf-16le"],
  ["latin1", "latin1"],
  ["binary", "latin1"],
  ["ascii", "ascii"],
  ["hex", "hex"],
  ["base64", "base64"],
  ["base64url", "base64url"],
]);
const SHOWN_BYTES = 50;

/** @param {ErrorConstructor} Class @param {string} code @param {string} message @returns {never} */
function fail(Class, code, message) {
  throw Object.assign(new Class(message), { code });
}

/** @param {string} name @param {string} expected @param {unknown} value @returns {never} */
function wrongType(name, expected, value) {
  const received = value === undefined || value === null ? value : `type ${typeof value}`;
  fail(TypeError, "ERR_INVALID_ARG_TYPE", `The ${name} argument must be ${expected}. Received ${received}`);
}

/** @template {number | bigint} T @param {string} name @param {T} value @param {T} min @param {T} max */
function inRange(name, value, min, max) {
  if (!(value < min || value > max)) return value;
  const message = `The value of "${name}" is out of range. It must be >= ${min} and <= ${max}. Received ${value}`;
  fail(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** A size or a position. @param {string} name @param {number} value @param {number} min @param {number} max */
function wholeInRange(name, value, min, max) {
  if (Number.isInteger(value)) return inRange(name, value, min, max);
  fail(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be an integer. Received ${value}`,
  );
}

/** @param {unknown} name */
function encodingOf(name) {
  const encoding = ENCODINGS.get(`${name || "utf8"}`.toLowerCase());
  return encoding ?? fail(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
}

/** @param {string} name @param {unknown} value */
function bytesOnly(name, value) {
  return value instanceof Uint8Array ? value : wrongType(name, "an instance of Buffer or Uint8Array", value);
}

/** The bytes of something to search for or to fill with. @param {unknown} value @param {unknown} encoding */
function patternOf(value, encoding) {
  if (typeof value === "string") return Buffer.from(value, encoding);
  return typeof value === "object" ? bytesOnly('"value"', value) : Uint8Array.of(Number(value));
}

/** @param {Buffer} buffer @param {unknown} value @param {unknown} from @param {unknown} encoding @param {boolean} backwards */
function find(buffer, value, from, encoding, backwards) {
  if (typeof from === "string") [from, encoding] = [undefined, from];
  let start = Math.trunc(Number(from));
  if (Number.isNaN(start)) start = backwards ? buffer.length : 0;
  if (start < 0) start += buffer.length;
  if (start < 0 && backwards) return -1;
  start = Math.min(Math.max(start, 0), buffer.length);
  return native.findBytes(buffer, patternOf(value, encoding), start, backwards) ?? -1;
}

/** Buffer gives other meanings to some methods of its base class, which the type checker must not see. */
const Base = /** @type {new (...args: any[]) => any} */ (Uint8Array);

class Buffer extends Base {
  /** @param {any} source @param {any} [encodingOrOffset] @param {number} [length] */
  constructor(source, encodingOrOffset, length) {
    if (typeof source === "string") super(native.encode(source, encodingOf(encodingOrOffset)));
    else super(source, encodingOrOffset, length);
  }

  /** @param {any} source @param {unknown} [encodingOrOffset] @param {number} [length] @returns {Buffer} */
  static from(source, encodingOrOffset, length) {
    // `texts.map(Buffer.from)` passes an index, which is no encoding.
    if (typeof source === "string") return new Buffer(source, typeof encodingOrOffset === "string" && encodingOrOffset);
    if (source instanceof ArrayBuffer) return new Buffer(source, encodingOrOffset, length);
    if (source instanceof String) return Buffer.from(`${source}`, encodingOrOffset);
    if (typeof source === "object" && source?.length !== undefined) return new Buffer(source);
    if (source?.type === "Buffer" && Array.isArray(source.data)) return new Buffer(source.data);
    const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    return wrongType("first", expected, source);
  }

  /** @param {number} size @param {unknown} [fill] @param {string} [encoding] */
  static alloc(size, fill, encoding) {
    if (typeof size !== "number") wrongType('"size"', "of type number", size);
    const buffer = new Buffer(wholeInRange("size", Math.floor(size), 0, Number.MAX_SAFE_INTEGER));
    return fill === undefined ? buffer : buffer.fill(fill, 0, buffer.length, encoding);
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return Buffer.alloc(size);
  }

  /** @param {Uint8Array[]} list @param {number} [length] */
  static concat(list, length) {
    if (!Array.isArray(list)) wrongType('"list"', "an instance of Array", list);
    const total = list.reduce((sum, part, index) => sum + bytesOnly(`"list[${index}]"`, part).length, 0);
    const joined = Buffer.alloc(length ?? total);
    let offset = 0;
    for (const part of list) offset += Buffer.prototype.copy.call(part, joined, offset);
    return joined;
  }

  /** @param {unknown} value */
  static isBuffer(value) {
    return value instanceof Buffer;
  }

  /** @param {unknown} name */
  static isEncoding(name) {
    return typeof name === "string" && ENCODINGS.has(name.toLowerCase());
  }

  /** @param {unknown} value @param {string} [encoding] */
  static byteLength(value, encoding) {
    if (typeof value === "string") return Buffer.from(value, encoding).length;
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
    return wrongType('"string"', "of type string or an instance of Buffer or ArrayBuffer", value);
  }

  /** @param {unknown} a @param {unknown} b */
  static compare(a, b) {
    return native.compareBytes(bytesOnly('"buf1"', a), bytesOnly('"buf2"', b));
  }

  /** @param {string} [encoding] */
  toString(encoding, start = 0, end = this.length) {
    const known = encodingOf(encoding);
    const bytes = this.subarray(Math.max(start, 0), Math.max(end, 0));
    return native.decode(known === "utf-16le" ? bytes.subarray(0, bytes.length & ~1) : bytes, known);
  }

  toJSON() {
    return { type: "Buffer", data: Array.from(this.values()) };
  }

  /** Unlike that of a Uint8Array, the slice shares its memory. @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /** @param {unknown} other */
  equals(other) {
    return Buffer.compare(this, other) === 0;
  }

  /** @param {unknown} other @param {number[]} bounds The start and end in `other`, then those in this. */
  compare(other, ...bounds) {
    const theirs = bytesOnly('"target"', other).subarray(bounds[0], bounds[1]);
    return Buffer.compare(this.subarray(bounds[2], bounds[3]), theirs);
  }

  /** @param {unknown} value @param {number | string} [from] @param {string} [encoding] */
  indexOf(value, from, encoding) {
    return find(this, value, from, encoding, false);
  }

  /** @param {unknown} value @param {number | string} [from] @param {string} [encoding] */
  lastIndexOf(value, from, encoding) {
    return find(this, value, from, encoding, true);
  }

  /** @param {unknown} value @param {number | string} [from] @param {string} [encoding] */
  includes(value, from, encoding) {
    return this.indexOf(value, from, encoding) !== -1;
  }

  /** @param {unknown} target @returns {number} */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    const room = bytesOnly('"target"', target).subarray(inRange("targetStart", targetStart, 0, Infinity));
    const bytes = this.subarray(inRange("sourceStart", start, 0, this.length), end).subarray(0, room.length);
    room.set(bytes);
    return bytes.length;
  }

  /** @param {string} text @param {any[]} rest An offset, a length and an encoding, each optional. */
  write(text, ...rest) {
    if (typeof text !== "string") wrongType('"string"', "of type string", text);
    const encoding = typeof rest.at(-1) === "string" ? rest.pop() : undefined;
    const room = this.subarray(wholeInRange("offset", rest[0] ?? 0, 0, this.length)).subarray(0, rest[1]);
    const fitting = Buffer.from(text, encoding).subarray(0, room.length);
    return fitting.copy(room, 0, 0, native.wholeLength(fitting, encodingOf(encoding)));
  }

  /** @param {unknown} value @param {any[]} rest A start, an end and an encoding, each optional. */
  fill(value, ...rest) {
    const pattern = patternOf(value || 0, typeof rest.at(-1) === "string" ? rest.pop() : undefined);
    if (pattern.length === 0) fail(TypeError, "ERR_INVALID_ARG_VALUE", "The argument 'value' is invalid");
    const end = inRange("end", rest[1] ?? this.length, 0, this.length);
    const room = this.subarray(wholeInRange("offset", rest[0] ?? 0, 0, Infinity), end);
    room.set(pattern.subarray(0, room.length));
    for (let filled = pattern.length; filled < room.length; filled *= 2) room.copyWithin(filled, 0, filled);
    return this;
  }

  [native.customInspect]() {
    return `<Buffer ${native.showBytes(/** @type {any} */ (this), SHOWN_BYTES)}>`;
  }
}

/** The `size` bytes at `offset`. @param {Buffer} buffer @param {number} offset @param {number} size */
function field(buffer, offset, size) {
  if (size > buffer.length)
    fail(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  return new DataView(buffer.buffer, buffer.byteOffset + wholeInRange("offset", offset, 0, buffer.length - size), size);
}

/** The least and the greatest value of an integer type. @param {string} type @param {number} size */
function limits(type, size) {
  const count = 1n << BigInt(size * 8);
  return type.includes("UInt") ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

/** @param {string} name @param {(this: Buffer, ...args: any[]) => unknown} method */
function addMethod(name, method) {
  for (const alias of [name, name.replace("UInt", "Uint")]) {
    Object.defineProperty(Buffer.prototype, alias, { value: method, writable: true, configurable: true });
  }
}

// `readUInt32BE`, `writeDoubleLE` and the rest of that family.
const TYPES = {
  Int8: 1,
  UInt8: 1,
  Int16: 2,
  UInt16: 2,
  Int32: 4,
  UInt32: 4,
  BigInt64: 8,
  BigUInt64: 8,
  Float: 4,
  Double: 8,
};
for (const [type, size] of Object.entries(TYPES)) {
  const isInteger = type.includes("Int");
  const viewType = isInteger ? type.replace("UInt", "Uint") : `Float${size * 8}`;
  const [get, set] = ["get", "set"].map((verb) => Reflect.get(DataView.prototype, verb + viewType));
  const [min, max] = isInteger ? limits(type, size) : [-Infinity, Infinity];
  for (const order of size === 1 ? [""] : ["LE", "BE"]) {
    addMethod(`read${type}${order}`, function (offset = 0) {
      return get.call(field(this, offset, size), 0, order === "LE");
    });
    addMethod(`write${type}${order}`, function (value, offset = 0) {
      set.call(field(this, offset, size), 0, inRange("value", value, min, max), order === "LE");
      return offset + size;
    });
  }
}

// `readUIntBE` and its like, for integers of one to six bytes.
for (const type of ["Int", "UInt"]) {
  for (const order of ["LE", "BE"]) {
    /** Where the byte of a given rank lies, the lowest being 0. @param {number} rank @param {number} size */
    const place = (rank, size) => (order === "LE" ? rank : size - 1 - rank);
    addMethod(`read${type}${order}`, function (offset, size = 0) {
      const view = field(this, offset, wholeInRange("byteLength", size, 1, 6));
      let value = type === "Int" ? view.getInt8(place(size - 1, size)) : view.getUint8(place(size - 1, size));
      for (let rank = size - 2; rank >= 0; rank--) value = value * 256 + view.getUint8(place(rank, size));
      return value;
    });
    addMethod(`write${type}${order}`, function (value, offset, size = 0) {
      const view = field(this, offset, wholeInRange("byteLength", size, 1, 6));
      const [min, max] = limits(type, size);
      inRange("value", value, min, max);
      for (let rank = 0; rank < size; rank++) view.setUint8(place(rank, size), Math.floor(value / 256 ** rank));
      return offset + size;
    });
  }
}

exports.Buffer = Buffer;
