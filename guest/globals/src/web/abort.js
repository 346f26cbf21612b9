// `AbortController` and `AbortSignal`.

"use strict";

/** @typedef {{ type: string, target: AbortSignal, currentTarget: AbortSignal }} AbortEvent */
/** @typedef {((event: AbortEvent) => void) | { handleEvent(event: AbortEvent): void }} Listener */

// `setTimeout` is taken now, as a script may replace the global.
const startTimer = setTimeout;
/** The constructor asks for this key, so only this file can make a signal. */
const KEY = Symbol();
/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

class AbortSignal {
  /** Undefined until the signal is aborted. @type {unknown} */
  #reason;
  /** @type {Set<Listener>} */
  #listeners = new Set();
  /** @type {((event: AbortEvent) => void) | null} */
  #onabort = null;
  /** @param {AbortEvent} event */
  #callOnabort = (event) => this.#onabort?.(event);

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      signal.#reason = reason;
      const event = { type: "abort", target: signal, currentTarget: signal };
      for (const listener of Array.from(signal.#listeners)) {
        if (!signal.#listeners.delete(listener)) continue;
        try {
          if (typeof listener === "function") listener.call(signal, event);
          else listener.handleEvent(event);
        } catch (error) {
          // As in Node, the other listeners still run and the error goes uncaught.
          void Promise.reject(error);
        }
      }
    };
  }

  /** @param {symbol} key */
  constructor(key) {
    if (key !== KEY) throw new TypeError("Illegal constructor");
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal(KEY);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delayMs */
  static timeout(delayMs) {
    if (typeof delayMs !== "number") throw new TypeError('The "delay" argument must be of type number');
    const signal = new AbortSignal(KEY);
    // As in Node, this timer does not keep the run going.
    startTimer(
      () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")),
      delayMs,
    ).unref();
    return signal;
  }

  /** @param {Iterable<AbortSignal>} sources */
  static any(sources) {
    const signal = new AbortSignal(KEY);
    for (const source of sources) {
      if (source.aborted) return AbortSignal.abort(source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  get aborted() {
    return this.#reason !== undefined;
  }

  get reason() {
    return this.#reason;
  }

  get onabort() {
    return this.#onabort;
  }

  set onabort(handler) {
    this.#onabort = typeof handler === "function" ? handler : null;
    this.#listeners.add(this.#callOnabort);
  }

  throwIfAborted() {
    if (this.aborted) throw this.#reason;
  }

  /** @param {string} type @param {Listener | null} listener @param {{ signal?: AbortSignal }} [options] */
  addEventListener(type, listener, options) {
    if (type !== "abort" || !listener || options?.signal?.aborted) return;
    this.#listeners.add(listener);
    options?.signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** @param {string} type @param {Listener} listener */
  removeEventListener(type, listener) {
    if (type === "abort") this.#listeners.delete(listener);
  }

  [native.customInspect]() {
    return `AbortSignal { aborted: ${this.aborted} }`;
  }
}

class AbortController {
  #signal = new AbortSignal(KEY);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }

  [native.customInspect]() {
    return `AbortController { signal: ${this.#signal[native.customInspect]()} }`;
  }
}

exports.AbortController = AbortController;
exports.AbortSignal = AbortSignal;
