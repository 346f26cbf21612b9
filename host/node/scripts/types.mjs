// Writes lib/schema.ts from the JSON Schemas of the library's own types.
import { readFileSync, writeFileSync } from 'node:fs';
import { compile } from 'json-schema-to-typescript';

function simplify(key, schema) {
  // The library leaves out an optional field, and never writes it as null.
  if (Array.isArray(schema?.type)) return { ...schema, type: schema.type[0] };
  if (schema?.anyOf?.[1]?.type === 'null') return schema.anyOf[0];
  // The generator reads nothing beside a reference or a union, and takes "any value" for an object.
  if (schema?.properties && (schema.$ref || schema.oneOf)) {
    const { $ref, oneOf, description, ...own } = schema;
    return { description, allOf: [own, $ref ? { $ref } : { oneOf }] };
  }
  if (schema?.$ref) return { $ref: schema.$ref };
  if (schema?.description && Object.keys(schema).length === 1) return { ...schema, tsType: 'unknown' };
  return schema;
}

const { $defs } = JSON.parse(readFileSync(new URL('../../bindings/schema.json', import.meta.url), 'utf8'), simplify);
const options = { additionalProperties: false, unreachableDefinitions: true, bannerComment: '' };
writeFileSync(new URL('../lib/schema.ts', import.meta.url), await compile({ type: 'object', $defs }, 'Schema', options));
