import { decode } from '../decode.js';
import { encodeOptions, wellFormed } from '../encode.js';
import { native } from '../native.js';
import type { Issue } from '../schema.js';
import { NODE_TYPES, parse, print } from './estree.js';
import { visit, type Visitor } from './visit.js';
import { unwrap } from './wrapper.js';

export interface AgentScriptTransformConfig {
  /** Wraps the script in `async function __ag_main()`. This and the next three are on by default. */
  wrapInMain?: boolean;
  transformCallTool?: boolean;
  transformLoops?: boolean;
  transformConsole?: boolean;
  /** Starts the runtime names: `__safe_` by default. */
  prefix?: string;
  /** They run in order, after types are stripped and before the changes above. */
  additionalTransforms?: readonly { name: string; visitor: Visitor }[];
  /** Has no effect, as no other name is changed. */
  additionalIdentifiers?: readonly string[];
  /** Has no effect. */
  parseOptions?: object;
}

/** The transformer refused a script. */
export class ParseError extends SyntaxError {
  override name = 'ParseError';

  constructor(readonly issues: Issue[]) {
    super(issues.map(({ line, column, message }) => (line ? `${line}:${column}: ${message}` : message)).join('\n'));
  }
}

/** Makes a script into a function whose loops are counted, for any engine. */
export function transformAgentScript(code: string, config: AgentScriptTransformConfig = {}): string {
  const { additionalTransforms = [], additionalIdentifiers: _names, parseOptions: _parsing, ...others } = config;
  const [script, options] = [unwrap(code), encodeOptions(others)];
  const outcome = decode(
    additionalTransforms.length === 0
      ? native.transform(options, script)
      : native.transformChanged(options, script, change(script, additionalTransforms)),
  );
  if (outcome.issues) throw new ParseError(outcome.issues);
  return outcome.code;
}

function change(script: string, transforms: readonly { name: string; visitor: Visitor }[]): string {
  for (const { name, visitor } of transforms) {
    if (!visitor) throw new TypeError(`the transform \`${name}\` has no visitor`);
    // One of Babel's own names, such as `StringLiteral`, would never be visited.
    const unknown = Object.keys(visitor).find(type => !NODE_TYPES.has(type));
    if (unknown) throw new TypeError(`the transform \`${name}\` visits \`${unknown}\`, which is no type of ESTree`);
  }
  const { tree, issues } = parse(script);
  if (!tree) throw new ParseError(issues);
  return wellFormed(print(transforms.reduce((changed, { visitor }) => visit(changed, visitor), tree)));
}
