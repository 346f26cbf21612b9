// Built-ins as they are before any script runs, for the Rust side to call.
// This file is not strict, because `arguments` has another class in each mode.

/** Makes a method take its receiver as the first argument. @param {Function | undefined} method */
const free = (method) => Function.prototype.call.bind(/** @type {Function} */ (method));
/** @param {object} prototype @param {PropertyKey} name */
const getter = (prototype, name) => free(Object.getOwnPropertyDescriptor(prototype, name)?.get);
const { toPrimitive } = Symbol;
const ordinaryToPrimitive = Date.prototype[Symbol.toPrimitive];
const Bytes = Uint8Array;
const [viewBuffer, viewOffset, viewLength] = ["buffer", "byteOffset", "byteLength"].map((name) =>
  getter(DataView.prototype, name),
);
const typedArray = Object.getPrototypeOf(Uint8Array.prototype);

// One object of each of the engine's classes that matters, under the name of its `Kind`.
exports.samples = {
  Arguments: [
    (function () {
      return arguments;
    })(),
    (function () {
      "use strict";
      return arguments;
    })(),
  ],
  Array: [[]],
  ArrayBuffer: [new ArrayBuffer(0)],
  AsyncFunction: [async () => {}],
  AsyncGeneratorFunction: [async function* () {}],
  BigInt: [Object(0n)],
  Boolean: [Object(false)],
  DataView: [new DataView(new ArrayBuffer(0))],
  Date: [new Date(0)],
  DomException: [new DOMException()],
  Error: [new Error()],
  GeneratorFunction: [function* () {}],
  Map: [new Map()],
  MapIterator: [new Map().keys()],
  NativeFunction: [Object],
  Number: [Object(0)],
  Plain: [{}],
  Promise: [Promise.resolve()],
  Proxy: [new Proxy({}, {})],
  RegExp: [/./],
  Set: [new Set()],
  SetIterator: [new Set().keys()],
  SharedArrayBuffer: [new SharedArrayBuffer(0)],
  String: [Object("")],
  Symbol: [Object(Symbol.iterator)],
  TypedArray: Object.getOwnPropertyNames(globalThis)
    .map((name) => Reflect.get(globalThis, name))
    .filter((global) => typeof global === "function" && global.BYTES_PER_ELEMENT)
    .map((TypedArray) => new TypedArray()),
  WeakCollection: [new WeakMap(), new WeakSet()],
};

exports.builtIns = {
  __proto__: null,
  Number,
  String,
  parseFloat,
  parseInt,
  arrayFrom: Array.from,
  isArray: Array.isArray,
  now: Date.now,
  customInspect: Symbol.for("nodejs.util.inspect.custom"),
  iteratorPrototype: Iterator.prototype,
  arrayJoin: free(Array.prototype.join),
  bigIntValue: free(BigInt.prototype.valueOf),
  booleanValue: free(Boolean.prototype.valueOf),
  numberValue: free(Number.prototype.valueOf),
  stringValue: free(String.prototype.valueOf),
  stringSlice: free(String.prototype.slice),
  symbolValue: free(Symbol.prototype.valueOf),
  primitive: (/** @type {any} */ object) => (object[toPrimitive] ?? ordinaryToPrimitive).call(object, "number"),
  dateTime: free(Date.prototype.getTime),
  dateText: free(Date.prototype.toISOString),
  functionText: free(Function.prototype.toString),
  inheritsFromError: Object.prototype.isPrototypeOf.bind(Error.prototype),
  regExpText: free(RegExp.prototype.toString),
  mapSize: getter(Map.prototype, "size"),
  mapEntries: free(Map.prototype.entries),
  mapSet: free(Map.prototype.set),
  mapNext: free(new Map().keys().next),
  setSize: getter(Set.prototype, "size"),
  setEntries: free(Set.prototype.entries),
  setAdd: free(Set.prototype.add),
  setNext: free(new Set().keys().next),
  bufferBytes: (/** @type {ArrayBuffer} */ buffer) => new Bytes(buffer),
  viewBytes: (/** @type {DataView} */ view) => new Bytes(viewBuffer(view), viewOffset(view), viewLength(view)),
  typedArrayLength: getter(typedArray, "length"),
  typedArrayBuffer: getter(typedArray, "buffer"),
  typedArrayByteOffset: getter(typedArray, "byteOffset"),
  typedArrayByteLength: getter(typedArray, "byteLength"),
};
