// What the files in web/ can use besides the language. web/mod.rs builds `native`.

type Encoding = "utf-8" | "utf-16le" | "latin1" | "windows-1252" | "ascii" | "hex" | "base64" | "base64url";

type UrlPart = "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash";
type UrlParts = Record<UrlPart | "href" | "origin", string>;

declare const native: {
  readonly customInspect: unique symbol;
  elapsedMs(): number;
  startMs(): number;
  randomBytes(count: number): ArrayBuffer;
  showBytes(bytes: Uint8Array, limit: number): string;
  compareBytes(left: Uint8Array, right: Uint8Array): number;
  findBytes(haystack: object, needle: object, from: number, backwards: boolean): number | undefined;
  encode(text: string, encoding: Encoding): ArrayBuffer;
  decode(bytes: Uint8Array, encoding: Encoding, fatal: false): string;
  decode(bytes: Uint8Array, encoding: Encoding, fatal: boolean): string | undefined;
  wholeLength(bytes: Uint8Array, encoding: Encoding): number;
  parseUrl(input: string, base: string | undefined): UrlParts | undefined;
  changeUrl(href: string, part: string, value: string): UrlParts | undefined;
  parseQuery(query: string): [string, string][];
  serializeQuery(pairs: [string, string][]): string;
  cloneGraph(value: unknown, shallowCopy: (source: unknown, kind: string, buffer?: ArrayBuffer) => object): unknown;
};

declare function setTimeout(callback: () => void, delayMs: number): { unref(): unknown };

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
}
