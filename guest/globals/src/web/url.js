// `URL` and `URLSearchParams`.

"use strict";

/** @type {(params: URLSearchParams, onChange: () => void) => void} */
let watch;
/** @type {(params: URLSearchParams, query: string) => void} */
let reset;

/** @param {unknown} value */
const text = (value) => `${value}`.toWellFormed();

class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs = [];
  /** Tells the URL that owns these parameters about a change. @type {(() => void) | undefined} */
  #onChange;

  static {
    watch = (params, onChange) => (params.#onChange = onChange);
    reset = (params, query) => (params.#pairs = native.parseQuery(query));
  }

  /** @param {string | Iterable<Iterable<unknown>> | Record<string, unknown> | null} [init] */
  constructor(init) {
    if (init === undefined || init === null) return;
    if (typeof init !== "object") {
      this.#pairs = native.parseQuery(`${init}`);
      return;
    }
    for (const pair of Symbol.iterator in init ? init : Object.entries(init)) {
      const items = typeof pair === "object" && pair !== null ? Array.from(pair) : [];
      if (items.length !== 2) {
        const error = new TypeError("Each query pair must be an iterable [name, value] tuple");
        throw Object.assign(error, { code: "ERR_INVALID_TUPLE" });
      }
      this.#pairs.push([text(items[0]), text(items[1])]);
    }
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {unknown} name @param {unknown} value */
  append(name, value) {
    this.#pairs.push([text(name), text(value)]);
    this.#onChange?.();
  }

  /** @param {unknown} name @param {unknown} [value] */
  delete(name, value) {
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  /** @param {unknown} name */
  get(name) {
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#pairs.filter(matcher(name)).map((pair) => pair[1]);
  }

  /** @param {unknown} name @param {unknown} [value] */
  has(name, value) {
    return this.#pairs.some(matcher(name, value));
  }

  /** @param {unknown} name @param {unknown} value */
  set(name, value) {
    const matches = matcher(name);
    const first = this.#pairs.find(matches);
    if (!first) return this.append(name, value);
    first[1] = text(value);
    this.#pairs = this.#pairs.filter((pair) => pair === first || !matches(pair));
    this.#onChange?.();
  }

  sort() {
    this.#pairs.sort(([a], [b]) => Number(a > b) - Number(a < b));
    this.#onChange?.();
  }

  /** @param {(value: string, name: string, params: this) => void} callback @param {unknown} [receiver] */
  forEach(callback, receiver) {
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }

  /** The iterator sees changes that are made while it runs. */
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield this.#pairs[index].slice();
  }

  keys() {
    return this.entries().map((pair) => pair[0]);
  }

  values() {
    return this.entries().map((pair) => pair[1]);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return native.serializeQuery(this.#pairs);
  }

  get [Symbol.toStringTag]() {
    return "URLSearchParams";
  }

  /** @param {number} depth @param {unknown} _options @param {(value: unknown) => string} inspect */
  [native.customInspect](depth, _options, inspect) {
    if (depth < 0) return "[Object]";
    let [oneLine, manyLines] = ["", ""];
    for (let index = 0; index < this.#pairs.length; index++) {
      const entry = `${inspect(this.#pairs[index][0])} => ${inspect(this.#pairs[index][1])}`;
      oneLine += index > 0 ? `, ${entry}` : entry;
      manyLines += index > 0 ? `,\n  ${entry}` : `\n  ${entry}`;
    }
    if (oneLine === "") return "URLSearchParams {}";
    return `URLSearchParams {${oneLine.length > 80 ? manyLines : ` ${oneLine}`} }`;
  }
}

/**
 * Tests for pairs with the name and, if one is given, the value.
 * @param {unknown} name
 * @param {unknown} [value]
 * @returns {(pair: [string, string]) => boolean}
 */
function matcher(name, value) {
  const [wantedName, wantedValue] = [text(name), value === undefined ? undefined : text(value)];
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

/** @param {unknown} input @param {unknown} [base] */
const tryParse = (input, base) => native.parseUrl(`${input}`, base === undefined ? undefined : `${base}`);

/** @param {unknown} input @param {unknown} [base] */
function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts) return parts;
  const details = { code: "ERR_INVALID_URL", input: `${input}`, ...(base !== undefined && { base: `${base}` }) };
  throw Object.assign(new TypeError("Invalid URL"), details);
}

/** A URL's properties, in the order in which the console shows them. */
const PROPERTIES = /** @type {const} */ ([
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "searchParams",
  "hash",
]);
/** What the console shows in place of a URL: the same name, with the parts as own properties. */
const Shown = class URL {};

class URL {
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;
  /** The query is rewritten only when it is read, so that adding many parameters takes linear time. */
  #paramsChanged = false;

  static {
    for (const name of PROPERTIES) {
      /** @type {ThisType<URL> & PropertyDescriptor} */
      const accessor = {
        get() {
          return name === "searchParams" ? this.#searchParams() : this.#current()[name];
        },
        set(value) {
          if (name === "origin" || name === "searchParams") return;
          this.#parts = name === "href" ? parse(value) : this.#with(name, `${value}`);
          if (name !== "href" && name !== "search") return;
          this.#paramsChanged = false;
          if (this.#params) reset(this.#params, this.#parts.search);
        },
      };
      Object.defineProperty(this.prototype, name, { ...accessor, enumerable: true, configurable: true });
    }
  }

  /** @param {unknown} input @param {unknown} [base] */
  constructor(input, base) {
    this.#parts = parse(input, base);
  }

  /** @param {unknown} input @param {unknown} [base] */
  static canParse(input, base) {
    return tryParse(input, base) !== undefined;
  }

  /** @param {unknown} input @param {unknown} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  /** @param {string} name @param {string} value */
  #with(name, value) {
    return native.changeUrl(this.#parts.href, name, value) ?? this.#parts;
  }

  #current() {
    if (this.#paramsChanged) this.#parts = this.#with("search", `${this.#params}`);
    this.#paramsChanged = false;
    return this.#parts;
  }

  #searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.#parts.search);
      watch(this.#params, () => (this.#paramsChanged = true));
    }
    return this.#params;
  }

  toString() {
    return this.#current().href;
  }

  toJSON() {
    return this.#current().href;
  }

  get [Symbol.toStringTag]() {
    return "URL";
  }

  [native.customInspect]() {
    const shown = /** @type {Record<string, unknown>} */ (new Shown());
    for (let index = 0; index < PROPERTIES.length; index++) {
      shown[PROPERTIES[index]] = /** @type {any} */ (this)[PROPERTIES[index]];
    }
    return shown;
  }
}

exports.URL = URL;
exports.URLSearchParams = URLSearchParams;
