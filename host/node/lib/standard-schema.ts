// Schemas from zod, Valibot, ArkType and the like, through the interface of standardschema.dev.
import { isDeepStrictEqual } from 'node:util';
import { preferNumbers } from './decode.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Result<Value> = { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

type Direction = 'input' | 'output';

export interface StandardSchema<Value = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Result<Value> | Promise<Result<Value>>;
    readonly jsonSchema?: Record<Direction, (options: any) => object>;
  };
}

/** A JSON Schema, or a Standard Schema. */
export type Schema = object | boolean;

/** The type of what a schema lets through. */
export type Output<S> = S extends { readonly '~standard': { readonly types?: { readonly output: infer Value } | undefined } }
  ? Value
  : any;

export function isStandard(schema: unknown): schema is StandardSchema {
  return Object(schema) === schema && '~standard' in (schema as object);
}

/**
 * Whether this is a bare shape such as `{ id: z.number() }`, which would pass for a JSON Schema
 * that lets everything through.
 */
export function isShape(schema: unknown): boolean {
  return !isStandard(schema) && Object.values(schema ?? {}).some(isStandard);
}

/**
 * The JSON Schemas of Standard Schemas. They are cached, since converting takes longer than a run,
 * and a run's own tools are described anew each time.
 */
const converted = { input: new WeakMap<object, object | undefined>(), output: new WeakMap<object, object | undefined>() };

/**
 * The JSON Schema of a schema. There is none for a Standard Schema whose library cannot write one.
 */
export function toJsonSchema(schema: Schema | undefined, direction: Direction): Schema | undefined {
  if (!isStandard(schema)) return schema;
  const known = converted[direction];
  // Without `unrepresentable`, zod throws for a Date or a BigInt.
  const options = { target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } };
  if (!known.has(schema)) known.set(schema, schema['~standard'].jsonSchema?.[direction](options));
  return known.get(schema);
}

/** What a Standard Schema makes of a value. Any other schema leaves it as it is. */
export async function parse(schema: unknown, value: unknown, refusal: (issues: string) => Error): Promise<unknown> {
  if (!isStandard(schema)) return value;
  const result = await schema['~standard'].validate(value);
  if (!result.issues) return result.value;
  throw refusal(result.issues.slice(0, 10).map(describe).join('; '));
}

/** As `parse`, for a script's arguments, where a number beyond 2^53 has become a BigInt. */
export function parseArguments(schema: unknown, args: unknown, refusal: (issues: string) => Error): Promise<unknown> {
  return parse(schema, args, refusal).catch(error => {
    const numeric = preferNumbers(structuredClone(args));
    return isDeepStrictEqual(numeric, args) ? Promise.reject(error) : parse(schema, numeric, refusal);
  });
}

function describe({ message, path = [] }: Issue): string {
  const place = Array.from(path, step => String(typeof step === 'object' ? step.key : step)).join('.');
  return place ? `${place}: ${message}` : message;
}
