// What the files in web/ can use besides the language. web/mod.rs builds `native`.

type Encoding = "utf-8" | "utf-16le" | "latin1" | "ascii" | "hex" | "base64" | "base64url";

type UrlPart = "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash";
type UrlParts = Record<UrlPart | "href" | "origin", string>;

/** Gives nothing for malformed input, if that is fatal. */
type Decoder = { encoding: string; decode(bytes: Uint8Array, isLast: boolean): string | undefined };
/** Gives the count of bytes that it has read and a piece of output, or what is wrong with the input. */
type Coder = (bytes: Uint8Array, isLast: boolean) => [number, ArrayBuffer] | string;

type Strategy = { highWaterMark?: number; size?(chunk: unknown): number };
type SourceController = { readonly desiredSize: number | null; enqueue(chunk: unknown): void; close(): void; error(reason: unknown): void };
type Source = { type?: string; start?(controller: SourceController): unknown; pull?(controller: SourceController): unknown; cancel?(reason: unknown): unknown };
type SinkController = { error(reason: unknown): void };
type Sink = { start?(controller: SinkController): unknown; write?(chunk: unknown, controller: SinkController): unknown; close?(): unknown; abort?(reason: unknown): unknown };
type TransformController = Omit<SourceController, "close"> & { terminate(): void };
type Transformer = { start?(controller: TransformController): unknown; transform?(chunk: any, controller: TransformController): unknown; flush?(controller: TransformController): unknown; cancel?(reason: unknown): unknown };

// The globals that one file defines and a later one uses.
declare const ReadableStream: typeof import("./web/readable.js").ReadableStream;
declare const WritableStream: typeof import("./web/writable.js").WritableStream;
declare const TransformStream: typeof import("./web/transform.js").TransformStream;

declare const native: {
  readonly customInspect: unique symbol;
  elapsedMs(): number;
  startMs(): number;
  randomBytes(count: number): ArrayBuffer;
  showBytes(bytes: Uint8Array, limit: number): string;
  compareBytes(left: Uint8Array, right: Uint8Array): number;
  findBytes(haystack: object, needle: object, from: number, backwards: boolean): number | undefined;
  encode(text: string, encoding: Encoding): ArrayBuffer;
  decode(bytes: Uint8Array, encoding: Encoding): string;
  wholeLength(bytes: Uint8Array, encoding: Encoding): number;
  decoder(label: string, fatal: boolean, keepsBom: boolean): Decoder | undefined;
  compressor(format: string): Coder | undefined;
  decompressor(format: string): Coder | undefined;
  hash(name: string, data: Uint8Array, hmacKey: Uint8Array | undefined): ArrayBuffer;
  parseUrl(input: string, base: string | undefined): UrlParts | undefined;
  changeUrl(href: string, part: string, value: string): UrlParts | undefined;
  parseQuery(query: string): [string, string][];
  serializeQuery(pairs: [string, string][]): string;
  cloneGraph(value: unknown, shallowCopy: (source: unknown, kind: string, buffer?: ArrayBuffer) => object): unknown;

  // shared.js, readable.js and subtle.js add these.
  opaque: string[];
  makeOpaque<T extends Function>(named: T): T;
  viewOf(input: unknown, argument: string): Uint8Array;
  deferred<T = void>(): PromiseWithResolvers<T>;
  /** Whether the stream has been read from or cancelled. */
  isDisturbed(stream: InstanceType<typeof ReadableStream>): boolean;
  subtle: object;
};

declare function setTimeout(callback: () => void, delayMs: number): { unref(): unknown };

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
}
