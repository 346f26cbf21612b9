// Reads a script as ESTree, and prints it again.
import { generate, GENERATOR } from 'astring';
import { native } from '../native.js';
import type { Issue } from '../schema.js';

/** A node of ESTree. It has no position. */
export interface Node {
  type: string;
  [field: string]: any;
}

/** The script's own parentheses are kept, as astring would leave out some that matter, such as in `(a?.b).c`. */
const parenthesized = new WeakSet<Node>();

/** Parses a script. For one that the transformer refuses, it gives the issues and no tree. */
export function parse(code: string): { tree?: Node; issues: Issue[] } {
  return { issues: [], ...JSON.parse(native.estree(code), revive) };
}

function revive(_key: string, node: any): unknown {
  if (typeof node?.type !== 'string') return node;
  if (node.type === 'ParenthesizedExpression') {
    parenthesized.add(node.expression);
    return node.expression;
  }
  // The offsets are into the guard's own text, and astring would print `raw` over a changed value.
  const { start: _start, end: _end, raw: _raw, ...fields } = node;
  return node.bigint ? { ...fields, value: BigInt(node.bigint) } : fields;
}

/** A node that prints as this code. */
export function source(code: string, isExpression: boolean): Node {
  return { type: 'Source', code: isExpression ? `(${code}\n)` : `${code}\n;` };
}

type Print = (this: unknown, node: Node, state: { write(code: string): void }) => void;

const base = GENERATOR as unknown as Record<string, Print>;

const printers: Record<string, Print> = {
  ...base,
  Source: (node, state) => state.write(node.code),
  Literal(node, state) {
    const { value } = node;
    // astring writes a number as JSON does, with null for Infinity and no parentheses round a sign.
    if (typeof value !== 'number') return base.Literal!.call(this, node, state);
    state.write(value >= 0 && value < Infinity ? String(value) : `(${value === Infinity ? '1e999' : value})`);
  },
};

const generator = Object.fromEntries(
  Object.entries(printers).map(([type, print]): [string, Print] => [
    type,
    function (node, state) {
      const hasParentheses = parenthesized.has(node);
      if (hasParentheses) state.write('(');
      print.call(this, node, state);
      if (hasParentheses) state.write(')');
    },
  ]),
);

/**
 * The types of ESTree. astring prints the last two as a part of their parents, and so does not list
 * them.
 */
export const NODE_TYPES = new Set([...Object.keys(base), 'CatchClause', 'SwitchCase']);

export function print(tree: Node): string {
  return generate(tree, { generator: generator as never, indent: '' });
}
