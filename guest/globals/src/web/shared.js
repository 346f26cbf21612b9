// What several of the other files need.

"use strict";

native.opaque = [];

// The tag is what makes `structuredClone` and the codec refuse an object whose state is private,
// where they would otherwise give `{}`.
native.makeOpaque = (named) => {
  Object.defineProperty(named.prototype, Symbol.toStringTag, { value: named.name, configurable: true });
  native.opaque.push(named.name);
  return named;
};

native.viewOf = (input, argument) => {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  const message = `The "${argument}" argument must be an instance of ArrayBuffer or ArrayBufferView.`;
  throw Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" });
};

// A stream's own promises may reject with nobody listening, which must not fail the run.
native.deferred = () => {
  const deferred = /** @type {PromiseWithResolvers<any>} */ (Promise.withResolvers());
  deferred.promise.catch(() => {});
  return deferred;
};
