// Rewrites JavaScript's patterns and replacements for Rust's engine, which takes linear time on any script.

export interface TextRule {
  name: string;
  /** A RegExp, or the source of one. It applies to every match. */
  pattern: RegExp | string;
  /** May use `$1`, `$<name>`, `$&` and `$$`. A rule that neither replaces nor blocks warns. */
  replacement?: string;
  blocking?: boolean;
}

const SPACE = String.raw`\t-\r\p{Zs}\u2028\u2029\uFEFF`;

/** What Rust spells differently, or reads more widely. */
const ESCAPES: Record<string, string> = {
  d: '[0-9]',
  D: '[^0-9]',
  w: '[0-9A-Za-z_]',
  W: '[^0-9A-Za-z_]',
  s: `[${SPACE}]`,
  S: `[^${SPACE}]`,
  0: String.raw`\x00`,
};

const ESCAPE = String.raw`\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|[upP]\{[\w=]+\}|0\d|[^])`;
const TOKEN = new RegExp(String.raw`${ESCAPE}|\[(?:\\[^]|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]+>|[a-z-]*:)|\{\d+(?:,\d*)?\}|[^]`, 'gu');
const MEMBER = new RegExp(`(${ESCAPE}|[^])(?:-(${ESCAPE}|[^]))?`, 'gu');

/**
 * Translates a rule for Rust's engine. A rule that would match other text there throws an error
 * that names it.
 */
export function translateRule({ pattern, replacement, ...rule }: TextRule): object {
  try {
    if (pattern === undefined) throw new Error('it has no pattern');
    const regex = new RegExp(pattern);
    return { ...rule, pattern: translate(regex), replacement: translateReplacement(replacement, regex) };
  } catch (cause) {
    throw new TypeError(`text rule \`${rule.name}\`: ${(cause as Error).message}`, { cause });
  }
}

function refuse(what: string): never {
  throw new Error(`${what} is not supported`);
}

function translate(regex: RegExp): string {
  const odd = regex.flags.match(/[^dgimsu]/);
  if (odd) refuse(`the flag ${odd[0]}`);
  const flags = (regex.ignoreCase ? '(?i)' : '') + (regex.multiline ? '(?mR)' : '');
  return flags + regex.source.replace(TOKEN, token => translateToken(token, regex));
}

function translateToken(token: string, regex: RegExp): string {
  if (token === '.') return regex.dotAll ? '(?s:.)' : String.raw`[^\n\r\u2028\u2029]`;
  if (token === '\\b' || token === '\\B') return `(?-u:${token})`;
  if (/^\(\?<?[=!]/.test(token)) refuse(`the lookaround ${token}…)`);
  if (/^\(\?[a-z-]+:/.test(token)) refuse(`the modifier ${token}…)`);
  if (token.startsWith('[')) return translateClass(token.slice(1, -1), regex);
  return /^(?:[()|*+?^$]|\{\d)/.test(token) ? token : translateAtom(token, regex);
}

function translateClass(inside: string, regex: RegExp): string {
  if (inside === '' || inside === '^') return inside ? '(?s:.)' : String.raw`[^\s\S]`;
  const atom = (token: string) => (token === '\\b' ? String.raw`\x08` : translateAtom(token, regex));
  const members = inside.replace(/^\^/, '').replace(MEMBER, (_, from: string, to?: string) => {
    if (to === undefined) return atom(from);
    // Beside a class such as `\w`, a dash is itself.
    const isRange = [from, to].every(end => !/^\\[dswp]/i.test(end));
    return atom(from) + (isRange ? '-' : '\\-') + atom(to);
  });
  return `[${inside.startsWith('^') ? '^' : ''}${members}]`;
}

function translateAtom(token: string, { unicode }: RegExp): string {
  if (!token.startsWith('\\')) return literal(token);
  const rest = token.slice(1);
  if (Object.hasOwn(ESCAPES, rest)) return ESCAPES[rest]!;
  if (/^[\dk]/.test(rest)) refuse(`the backreference or octal escape ${token}`);
  if (/^[upP]\{/.test(rest)) return unicode ? token : refuse(`${token} without the flag u`);
  if (/^(?:[fnrtv]$|x..)/.test(rest)) return token;
  if (/^u./.test(rest)) return literal(JSON.parse(`"${token}"`));
  if (rest.startsWith('c')) return rest[1] ? literal(String.fromCharCode(rest.charCodeAt(1) % 32)) : refuse(token);
  return literal(rest);
}

function literal(character: string): string {
  if (!character.isWellFormed()) refuse('half of a surrogate pair');
  return /\w/.test(character) ? character : `\\x{${character.codePointAt(0)!.toString(16)}}`;
}

function translateReplacement(replacement: string | undefined, regex: RegExp): string | undefined {
  if (replacement === undefined) return undefined;
  if (typeof replacement !== 'string') refuse('a replacement that is not a string');
  const empty = new RegExp(`${regex.source}|`, regex.flags).exec('')!;
  const isGroup = (digits: string) => Number(digits) > 0 && Number(digits) < empty.length;
  const reference = new RegExp(String.raw`\$([$&\x60']|\d\d?${empty.groups ? '|<[^>]*>' : ''}|)`, 'g');
  return replacement.replace(reference, (found, name: string) => {
    if (name === '`' || name === "'") refuse(`${found} in a replacement`);
    if (name === '&') return '${0}';
    if (name.startsWith('<')) return `\${${name.slice(1, -1)}}`;
    if (isGroup(name)) return `\${${Number(name)}}`;
    if (isGroup(name.slice(0, 1))) return `\${${name[0]}}${name[1]}`;
    return name === '$' ? found : `$${found}`;
  });
}
