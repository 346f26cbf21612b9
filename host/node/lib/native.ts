// Loads the addon from this platform's package. Its strings are JSON, unless named otherwise.

export interface NativeSandbox {
  limits(): string;
}

export interface NativeAgent {
  state(): string;
  merge(state: string, changes: string): string;
}

export interface NativeRun {
  id(): string;
  cancel(): void;
}

export type Target = NativeSandbox | NativeAgent | NativeRun;

export type Messages = string | string[];

/** Each method that gives messages first moves the jobs on. */
export interface NativeBridge {
  begin(job: number, target: Target, operation: string, isCancelled: boolean): Messages;
  answer(ticket: number, kind: string, text: string): Messages;
  /** As `answer`, with a value. The text must come from `encode`, as it is not checked. */
  give(ticket: number, json: string): Messages;
  giveBytes(ticket: number, json: Uint8Array): Messages;
  /** As `give`, for lines that each have a ticket, a space and the text. */
  giveAll(lines: string): Messages;
  cancel(job: number): Messages;
  discard(job: number): Messages;
  take(): Messages;
  takeStarted(job: number): NativeRun;
  keepAlive(isBusy: boolean): void;
}

export interface NativeTextRules {
  transform(code: string): string;
  wouldBlock(code: string): string | null;
}

interface Addon {
  Bridge: new (notify: () => void) => NativeBridge;
  Sandbox: new (options: string) => NativeSandbox;
  Agent: new (sandbox: NativeSandbox, options: string) => NativeAgent;
  CodeTransformer: new (builtins: boolean, rules: string, maxCodeLength?: number) => NativeTextRules;
  builtinRules(): string;
  check(options: string, code: string): string;
  presetRules(options: string): string;
  validate(options: string, severities: string, code: string): string;
  transform(options: string, code: string): string;
  estree(code: string): string;
  transformChanged(options: string, code: string, changedCode: string): string;
  command(args: string[]): number;
}

/** This platform's package, as napi-rs names it. npm installs only the one for the system's C library. */
function candidates(): string[] {
  const name = `fuelcell-${process.platform}-${process.arch}`;
  if (process.platform === 'linux') return [`${name}-gnu`, `${name}-musl`];
  return [process.platform === 'win32' ? `${name}-msvc` : name];
}

function load(): Addon {
  for (const name of candidates()) {
    try {
      return require(name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  const built = Object.keys(require('../package.json').optionalDependencies ?? {});
  throw new Error(
    `fuelcell has no addon for ${process.platform} on ${process.arch}: ${candidates().join(' or ')} is not installed. ` +
      `This release comes with: ${built.join(', ')}. If yours is among them, install it beside fuelcell, ` +
      'without --omit=optional. Otherwise, `make npm` builds it from the source.',
  );
}

export const native = load();
