// `structuredClone`. clone.rs walks the graph, and asks here for each object that is not plain.

"use strict";

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
/** These keep their state in private fields, so a copy would be silently empty. */
const OPAQUE = ["URL", "URLSearchParams", ...native.opaque];

/**
 * Copies an object but not the objects in it.
 * @param {any} source
 * @param {string} kind The engine's class of `source`.
 * @param {ArrayBuffer} [buffer] For a view, the copy of its buffer.
 * @returns {object}
 */
function shallowCopy(source, kind, buffer) {
  switch (kind) {
    case "Plain":
      if (!OPAQUE.includes(source[Symbol.toStringTag])) return {};
      throw new DOMException("Cannot clone object of unsupported type.", "DataCloneError");
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(source);
    case "RegExp":
      return new RegExp(source);
    case "BigInt":
    case "Boolean":
    case "Number":
    case "String":
      return Object(source.valueOf());
    case "ArrayBuffer":
      return source.slice(0);
    case "DataView":
      return new DataView(/** @type {ArrayBuffer} */ (buffer), source.byteOffset, source.byteLength);
    case "TypedArray":
      return new (Reflect.get(globalThis, source[Symbol.toStringTag]))(buffer, source.byteOffset, source.length);
    case "DomException":
      return new DOMException(source.message, source.name);
    case "Error": {
      const Class = ERRORS.find(({ name }) => name === source.name) ?? Error;
      return Object.defineProperty(new Class(source.message), "stack", { value: source.stack });
    }
    default: {
      const isShown = typeof source !== "object";
      const what = isShown ? String(source) : `#<${source.constructor?.name ?? "Object"}>`;
      throw new DOMException(`${what} could not be cloned.`, "DataCloneError");
    }
  }
}

/**
 * @param {unknown} value
 * @param {{ transfer?: Iterable<ArrayBuffer> } | null} [options]
 */
exports.structuredClone = function structuredClone(value, options) {
  if (arguments.length === 0) throw new TypeError('The "value" argument must be specified');
  const copy = native.cloneGraph(value, shallowCopy);
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return copy;
};
