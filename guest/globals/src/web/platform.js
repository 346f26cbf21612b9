// `crypto` and `performance`, which draw on the run's seed and clock.

"use strict";

const MAX_RANDOM_BYTES = 65536;

class Crypto {
  get subtle() {
    return native.subtle;
  }

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/^(Big)?(Int|Uint)/.test(Reflect.get(array, Symbol.toStringTag))) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    const { length } = bytes;
    if (length > MAX_RANDOM_BYTES) {
      throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    }
    bytes.set(new Uint8Array(native.randomBytes(length)));
    return array;
  }

  randomUUID() {
    const bytes = new Uint8Array(native.randomBytes(16));
    // These bits mark version 4 and the standard variant (RFC 9562).
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = native.decode(bytes, "hex");
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
  }
}

class Performance {
  now() {
    return native.elapsedMs();
  }

  get timeOrigin() {
    return native.startMs();
  }
}

exports.crypto = new Crypto();
exports.performance = new Performance();
