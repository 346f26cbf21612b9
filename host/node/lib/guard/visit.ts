// Takes a visitor over an ESTree, in the manner of Babel.
import { type Node, source } from './estree.js';

export interface NodePath {
  /** The node, which may also be changed in place. */
  node: Node;
  readonly parent: Node | undefined;
  readonly parentPath: NodePath | undefined;
  /** Puts a node or some code in its place. The replacement is not visited itself, but its children are. */
  replaceWith(replacement: Node | string): void;
  replaceWithSourceString(code: string): void;
  /** Takes it out of its list, or out with its statement. Any other expression becomes `undefined`. */
  remove(): void;
  /** Leaves its children unvisited. */
  skip(): void;
}

type Visit = (path: NodePath) => void;

/** What to do at each type of node: before its children, or on `exit` after them. */
export type Visitor = Record<string, Visit | { enter?: Visit; exit?: Visit }>;

const isStatement = ({ type }: Node) => /(?:Statement|Declaration)$/.test(type);
const isExpression = ({ type }: Node) => /(?:Expression|Literal|Identifier|^Source)$/.test(type);

class Path implements NodePath {
  isRemoved = false;
  isSkipped = false;

  constructor(
    public node: Node,
    readonly parentPath: Path | undefined,
  ) {}

  get parent(): Node | undefined {
    return this.parentPath?.node;
  }

  replaceWith(replacement: Node | string): void {
    if (typeof replacement === 'string') return this.replaceWithSourceString(replacement);
    const needsStatement = isStatement(this.node) && isExpression(replacement);
    this.node = needsStatement ? { type: 'ExpressionStatement', expression: replacement } : replacement;
  }

  replaceWithSourceString(code: string): void {
    this.node = source(code, isExpression(this.node));
  }

  remove(): void {
    this.isRemoved = true;
    if (this.parent?.type === 'ExpressionStatement') this.parentPath?.remove();
  }

  skip(): void {
    this.isSkipped = true;
  }
}

/** Gives the changed tree. */
export function visit(tree: Node, visitor: Visitor): Node {
  // A replacement that wraps its original must not have it wrapped again.
  const entered = new WeakSet<Node>();

  /** Gives what is to stand in the node's place, if anything. */
  function walk(path: Path): Node | undefined {
    const hooks = entered.has(path.node) ? undefined : visitor[path.node.type];
    entered.add(path.node);
    (typeof hooks === 'function' ? hooks : hooks?.enter)?.(path);
    if (!path.isRemoved && !path.isSkipped) walkChildren(path);
    if (!path.isRemoved && typeof hooks === 'object') hooks.exit?.(path);
    return path.isRemoved ? undefined : path.node;
  }

  function walkChildren(path: Path): void {
    const { node } = path;
    for (const [field, value] of Object.entries(node)) {
      if (Array.isArray(value)) {
        node[field] = value.flatMap(item => (isNode(item) ? (walk(new Path(item, path)) ?? []) : [item]));
      } else if (isNode(value)) {
        node[field] = walk(new Path(value, path)) ?? nothingFor(value);
      }
    }
    // `{ a }` is printed from one of its two nodes.
    if (node.shorthand && node.key.name !== node.value.name) node.shorthand = false;
    if (node.declarations?.length === 0) path.remove();
  }

  return walk(new Path(tree, undefined)) ?? { type: 'Program', body: [] };
}

function isNode(value: any): value is Node {
  return typeof value?.type === 'string';
}

function nothingFor(node: Node): Node {
  return isStatement(node) ? { type: 'BlockStatement', body: [] } : source('void 0', true);
}
