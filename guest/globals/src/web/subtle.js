// `crypto.subtle`: SHA-1, SHA-2 and HMAC.

"use strict";

const { makeOpaque, viewOf } = native;
const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const USAGES = ["sign", "verify"];
/** @type {(key: unknown, usage: string, data: unknown) => ArrayBuffer} */
let hmac;

/** @param {string} what @returns {never} */
function refuse(what) {
  const offer = "crypto.subtle has digest with SHA-1, SHA-256, SHA-384 and SHA-512, and importKey, sign and verify with HMAC";
  throw new DOMException(`${what} is not supported: ${offer}`, "NotSupportedError");
}

/** An algorithm is a name, or an object that has one. @param {any} algorithm @param {string[]} supported */
function nameOf(algorithm, supported) {
  const name = `${algorithm?.name ?? algorithm}`;
  return supported.find((known) => known === name.toUpperCase()) ?? refuse(`The algorithm '${name}'`);
}

class CryptoKey {
  #bytes;
  #hash;
  #extractable;
  #usages;

  static {
    hmac = (key, usage, data) => {
      if (!(key instanceof CryptoKey)) throw new TypeError("The key must be a CryptoKey, from await crypto.subtle.importKey(…)");
      if (!key.#usages.includes(usage)) throw new DOMException(`Unable to use this key to ${usage}`, "InvalidAccessError");
      return native.hash(key.#hash, viewOf(data, "data"), key.#bytes);
    };
  }

  /** @param {Uint8Array} bytes @param {string} hash @param {boolean} extractable @param {string[]} usages */
  constructor(bytes, hash, extractable, usages) {
    this.#bytes = bytes;
    this.#hash = hash;
    this.#extractable = extractable;
    this.#usages = usages;
  }

  get type() {
    return "secret";
  }

  get extractable() {
    return this.#extractable;
  }

  get algorithm() {
    return { name: "HMAC", length: this.#bytes.length * 8, hash: { name: this.#hash } };
  }

  get usages() {
    return [...this.#usages];
  }
}

class SubtleCrypto {
  /** @param {unknown} algorithm @param {unknown} data */
  async digest(algorithm, data) {
    return native.hash(nameOf(algorithm, HASHES), viewOf(data, "data"), undefined);
  }

  /** @param {string} format @param {any} data @param {any} algorithm @param {unknown} extractable @param {Iterable<string>} usages */
  async importKey(format, data, algorithm, extractable, usages) {
    nameOf(algorithm, ["HMAC"]);
    if (algorithm.hash === undefined) throw new TypeError("An HMAC key needs a hash, as in { name: 'HMAC', hash: 'SHA-256' }");
    const hash = nameOf(algorithm.hash, HASHES);
    if (format !== "raw") refuse(`The key format '${format}'`);
    const [bytes, wanted] = [viewOf(data, "keyData").slice(), [...usages]];
    if (wanted.length === 0) throw new DOMException("Usages cannot be empty when importing a secret key.", "SyntaxError");
    if (!wanted.every((usage) => USAGES.includes(usage))) throw new DOMException("Unsupported key usage for HMAC key", "SyntaxError");
    if (bytes.length === 0) throw new DOMException("Zero-length key is not supported", "DataError");
    if ((algorithm.length ?? bytes.length * 8) !== bytes.length * 8) throw new DOMException("Invalid key length", "DataError");
    return new CryptoKey(bytes, hash, Boolean(extractable), USAGES.filter((usage) => wanted.includes(usage)));
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  async sign(algorithm, key, data) {
    nameOf(algorithm, ["HMAC"]);
    return hmac(key, "sign", data);
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} signature @param {unknown} data */
  async verify(algorithm, key, signature, data) {
    nameOf(algorithm, ["HMAC"]);
    return native.compareBytes(new Uint8Array(hmac(key, "verify", data)), viewOf(signature, "signature")) === 0;
  }
}

for (const name of ["decrypt", "deriveBits", "deriveKey", "encrypt", "exportKey", "generateKey", "unwrapKey", "wrapKey"]) {
  const value = async () => refuse(`crypto.subtle.${name}`);
  Object.defineProperty(SubtleCrypto.prototype, name, { value, writable: true, configurable: true });
}

makeOpaque(CryptoKey);
native.subtle = new (makeOpaque(SubtleCrypto))();
