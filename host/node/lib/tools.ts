// Tools as the programmer writes them, and as Rust is told of them.
import type { OpenCall } from './listener.js';
import { refuseOthers, ToolError } from './error.js';
import { isShape, isStandard, type Output, parse, parseArguments, type Schema, toJsonSchema } from './standard-schema.js';

/** One call of a tool. */
export interface Call<Context = any> {
  /** Its id in the report. */
  readonly id: number;
  /** The name that the script called. */
  readonly tool: string;
  /** The arguments, as the script sent them. */
  readonly args: any;
  /** The same on every try of this call, so that a service can tell a repeat. */
  readonly key: string;
  /** The `context` that the run was given. */
  readonly context: Context;
  /** Aborts when nobody waits for the answer any more. */
  readonly signal: AbortSignal;
}

export type ToolFunction<Args = any, Context = any> = (args: Args, call: Call<Context>) => unknown;

export interface Tool<Input = unknown, Context = any> {
  description?: string;
  /** A JSON Schema or a Standard Schema, which the arguments must fit. */
  inputSchema?: Input & Schema;
  /** Declares the result. A Standard Schema also parses it. */
  outputSchema?: Schema;
  /** A second try does no harm, so a run that crashed in this call repeats it without asking. */
  idempotent?: boolean;
  /** A call needs an approval if the sandbox has `consent`. */
  destructive?: boolean;
  /** Without it, each call waits for a ruling to answer it. */
  execute?: ToolFunction<Output<Input>, Context>;
}

/** Tools by name. `Inputs` is inferred, and gives each `execute` the type of its own schema. */
export type Tools<Inputs = Record<string, unknown>, Context = any> = {
  [Name in keyof Inputs]: Tool<Inputs[Name], Context> | ToolFunction<any, Context>;
};

/** Gives its argument, with the type of `execute` inferred, for a tool that is defined on its own. */
export function tool<Input, Context = any>(definition: Tool<Input, Context>): Tool<Input, Context> {
  return definition;
}

export interface ToolOptions<Inputs = Record<string, unknown>, Context = any> {
  tools?: Tools<Inputs, Context>;
  /** Handles every other name, which is `call.tool`. */
  fallback?: ToolFunction<any, Context>;
}

/** The functions of a sandbox or of one run. Rust knows each by a number. */
export class Toolbox {
  readonly described: object | undefined;
  readonly #handlers: ToolFunction[] = [];
  readonly #outer: Toolbox | undefined;
  /** The number of the first handler. A run's numbers go on from its sandbox's. */
  readonly #first: number;

  constructor({ tools, fallback }: ToolOptions<any>, outer?: Toolbox) {
    this.#outer = outer;
    this.#first = outer ? outer.#handlers.length : 0;
    if (tools && (typeof tools !== 'object' || Symbol.iterator in tools)) {
      throw new TypeError('tools must be an object, with the name of each tool as its key');
    }
    this.described = (tools || fallback) && {
      named: Object.entries(tools ?? {}).map(([name, it]) => this.#describe(name, it)),
      fallback: fallback && this.#add('fallback', fallback),
    };
  }

  handler(number: number): ToolFunction {
    return this.#handlers[number - this.#first] ?? this.#outer!.handler(number);
  }

  #add(name: string, handler: ToolFunction): number {
    if (typeof handler !== 'function') throw new TypeError(`${name} must be a function`);
    return this.#first + this.#handlers.push(handler) - 1;
  }

  #describe(name: string, tool: Tool | ToolFunction): object {
    if (typeof tool !== 'object' || tool === null) return { name, handler: this.#add(`the tool ${name}`, tool) };
    const { execute: handler, inputSchema, outputSchema, description, idempotent, destructive, ...others } = tool;
    refuseOthers({ ...others, name: undefined }, `tools.${name}.`);
    if (isShape(inputSchema) || isShape(outputSchema)) throw new TypeError(`a schema of the tool ${name} is only a shape: wrap it, as in z.object({ … })`);
    return {
      name,
      description,
      idempotent,
      destructive,
      handler: handler && this.#add(`${name}'s execute`, typeof handler === 'function' ? checked(tool) : handler),
      inputSchema: toJsonSchema(inputSchema, 'input'),
      outputSchema: toJsonSchema(outputSchema, 'output'),
      validates: isStandard(inputSchema) && handler !== undefined,
    };
  }
}

/**
 * Wraps a tool so that its Standard Schemas are checked here, since they can do more than the JSON
 * form that Rust checks.
 */
function checked(tool: Tool): ToolFunction {
  const { inputSchema, outputSchema } = tool;
  if (!isStandard(inputSchema) && !isStandard(outputSchema)) return tool.execute!.bind(tool);
  return async (args, call) => {
    const input = await parseArguments(inputSchema, args, issues => new ToolError(`wrong arguments for ${call.tool}: ${issues}`));
    (call as OpenCall).throwIfAbandoned();
    const result = await tool.execute!(input, call);
    return parse(outputSchema, result, issues => new TypeError(`the result does not fit outputSchema: ${issues}`));
  };
}
