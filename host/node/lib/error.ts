export interface ToolErrorOptions extends ErrorOptions {
  /** Details, which the script reads as `error.data`. */
  data?: unknown;
}

/** A tool's failure that the script may read. It sees any other exception as "tool failed". */
export class ToolError extends Error {
  override name = 'ToolError';
  /** @internal */
  kind: 'error' | 'unknown' | 'deferred' = 'error';
  readonly data: unknown;

  constructor(message: string, options?: ToolErrorOptions) {
    super(message, options);
    this.data = options?.data;
  }

  /** The failure of a call that may have taken effect, whose outcome is then `unknown`. */
  static unknown(message: string, options?: ToolErrorOptions): ToolError {
    return Object.assign(new ToolError(message, options), { kind: 'unknown' as const });
  }

  /** Leaves the call's answer to a ruling, which pauses the run. */
  static deferred(): ToolError {
    return Object.assign(new ToolError('the call waits for a ruling'), { kind: 'deferred' as const });
  }
}

/**
 * Rethrows an exception so that the script can read its message, as the other libraries' interfaces
 * promise.
 */
export function exposed(error: unknown): never {
  if (error instanceof ToolError) throw error;
  const message = (error as Error | undefined)?.message;
  throw new ToolError(typeof message === 'string' ? message : String(error), { cause: error });
}

/**
 * Throws for any option that is left in `others`, so that a misspelt one does not pass for one that
 * is in force.
 */
export function refuseOthers(others: object, prefix = '', where = ''): void {
  for (const [name, value] of Object.entries(others)) {
    if (value !== undefined) throw new TypeError(`fuelcell does not support the option \`${prefix}${name}\`${where}`);
  }
}
