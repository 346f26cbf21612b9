// JavaScript values to JSON text, by the rules that a script's own values follow.
import { types } from 'node:util';

/**
 * The deepest nesting that is written: past the library's own limit, which gives the better error,
 * and well within the stack.
 */
const MAX_DEPTH = 200;
/** A copy that the program cannot replace, since the addon trusts the text that it writes. */
const { stringify } = JSON;

export class NoJsonForm extends TypeError {}

/**
 * Writes a value as JSON. `name` starts the path in the `TypeError` for a value that has no JSON
 * form. Functions and symbols inside a value are left out, as by `JSON.stringify`, unless
 * `isStrict`.
 */
export function encode(value: unknown, name: string, isStrict = false): string {
  if (isPlain(value, 0)) return stringify(value) ?? 'null';
  return new Writer(name, isStrict).write(value, '') ?? 'null';
}

/** Whether `JSON.stringify` loses nothing. Looking first is much faster than giving it a replacer. */
function isPlain(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return true;
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object') return typeof value === 'boolean' || value === undefined;
  if (value === null) return true;
  if (depth === MAX_DEPTH) return false;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) if (!isPlain(value[index], depth + 1)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return value instanceof Date && !Number.isNaN(value.getTime());
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    if (typeof item !== 'string' && !isPlain(item, depth + 1)) return false;
  }
  return true;
}

class Writer {
  readonly #path: (string | number)[];
  readonly #ancestors: object[] = [];

  constructor(
    name: string,
    private readonly isStrict: boolean,
  ) {
    this.#path = name ? [name] : [];
  }

  write(value: any, key: string): string | undefined {
    if (types.isDate(value) && Number.isNaN(value.getTime())) this.#refuse('an invalid Date');
    if (typeof value === 'object' && typeof value?.toJSON === 'function') value = value.toJSON(key);
    if (types.isBoxedPrimitive(value)) value = value.valueOf();
    switch (typeof value) {
      case 'bigint':
        return String(value);
      case 'number':
        if (!Number.isFinite(value)) this.#refuse(String(value));
        // Without an exponent, the script would get a BigInt.
        return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
      case 'function':
      case 'symbol':
        return this.isStrict || this.#ancestors.length === 0 ? this.#refuse(`a ${typeof value}`) : undefined;
      case 'object':
        return value === null ? 'null' : this.#nested(value);
      default:
        return stringify(value);
    }
  }

  #nested(value: object): string {
    if (this.#ancestors.includes(value)) this.#refuse('a cycle');
    if (this.#ancestors.push(value) > MAX_DEPTH) this.#refuse('nested too deeply');
    const text = this.#object(value);
    this.#ancestors.pop();
    return text;
  }

  #object(value: object): string {
    if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) return this.#list(value);
    const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (kind === 'Object') return this.#members(Object.entries(value));
    if (types.isAnyArrayBuffer(value)) return this.#list(new Uint8Array(value));
    if (types.isDataView(value)) return this.#list(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    if (types.isRegExp(value)) return stringify(String(value));
    if (types.isMap(value)) return this.#map(value);
    if (types.isNativeError(value) || value instanceof Error) {
      return this.#members(Object.entries({ name: value.name, message: value.message }));
    }
    // A promise, an iterator or a Response keeps its contents where no key shows them.
    const members = Object.entries(value);
    return members.length > 0 ? this.#members(members) : this.#refuse(`of the type ${kind}`);
  }

  #map(map: Map<unknown, unknown>): string {
    const members = new Map<string, unknown>();
    for (const [key, item] of map) {
      if (Object(key) === key || typeof key === 'symbol') this.#refuse('a Map with an object as a key');
      members.set(String(key), item);
    }
    return members.size === map.size ? this.#members(members) : this.#refuse('a Map whose keys collide');
  }

  #list(items: Iterable<unknown>): string {
    return `[${Array.from(items, (item, index) => this.#child(item, index) ?? 'null').join()}]`;
  }

  #members(members: Iterable<[string, unknown]>): string {
    const written = [];
    for (const [key, item] of members) {
      const text = this.#child(item, key);
      if (text !== undefined) written.push(`${stringify(key)}:${text}`);
    }
    return `{${written.join()}}`;
  }

  #child(value: unknown, key: string | number): string | undefined {
    if (typeof value === 'string') return stringify(value);
    this.#path.push(key);
    const text = this.write(value, String(key));
    this.#path.pop();
    return text;
  }

  #refuse(what: string): never {
    const steps = this.#path.slice(0, 12).map(step => (typeof step === 'number' ? `[${step}]` : `.${step}`));
    throw new NoJsonForm(`${steps.join('').slice(1)} is ${what}, which has no JSON form`);
  }
}

/** Options as JSON. */
export function encodeOptions(options: unknown): string {
  return encode(options, '', true);
}

/**
 * A buffer that is reused until it is collected, as making a new one takes as long as the
 * conversion.
 */
let scratch: WeakRef<Buffer> | undefined;

/** The bytes of `text`, which last until the next call. */
export function borrowUtf8(text: string): Uint8Array {
  const length = Buffer.byteLength(text);
  let buffer = scratch?.deref();
  if (!buffer || buffer.length < length) scratch = new WeakRef((buffer = Buffer.allocUnsafeSlow(2 * length)));
  return buffer.subarray(0, buffer.write(text));
}

/**
 * Escapes each lone surrogate in code, since a Rust string cannot hold one. In code, the escape
 * means the same.
 */
export function wellFormed(code: string): string {
  if (typeof code !== 'string') throw new TypeError('the code must be a string');
  if (code.isWellFormed()) return code;
  const escape = (found: string) => `\\u${found.charCodeAt(found.length - 1).toString(16)}`;
  return code.replace(/\\\\|\\?\p{Cs}/gu, found => (found === '\\\\' ? found : escape(found)));
}
