// Grows a program from a seed, by the rules in grammar/*.txt.
//
// A kind is a name with one indented rule on each line below it, or `name = one word each`. In a
// rule, `@kind` or `@{kind}` stands for any rule of that kind, and `3*` in front is its weight.
// A kind's first rule is its simplest, which shrinking tries in place of the others.

import { readFileSync, readdirSync } from "node:fs";

/** The chance that an expression ends, by how deep it lies in others. */
const ENDS = [0.1, 0.55, 0.8, 0.95];

const kinds = readKinds(new URL("grammar/", import.meta.url));
const variables = kinds.get("variables").rules.map((rule) => {
  const name = rule.texts[0].split(" ")[0];
  return { name, rule, use: new RegExp(String.raw`(?<![\w\\'/]|[^.]\.)${name}(?![\w':])`) };
});
link();
for (const variable of variables) variable.plain = simplest({ rules: [variable.rule] });

function readKinds(folder) {
  const found = new Map();
  let rules;
  const add = (line) => {
    const [, weight = 1, text] = /^(?:(\d+)\*(?: |$))?(.*)/s.exec(line);
    const parts = text.split(/@\{([a-zA-Z]+)\}|@([a-zA-Z]+)/);
    const texts = parts.filter((_, at) => at % 3 === 0);
    rules.push({ weight: Number(weight), texts, holes: parts.filter((part, at) => at % 3 && part) });
  };
  for (const file of readdirSync(folder).sort()) {
    for (const line of readFileSync(new URL(file, folder), "utf8").split("\n")) {
      if (/^\s*(#|$)/.test(line)) continue;
      if (line.startsWith(" ")) {
        add(line.trim());
        continue;
      }
      const [name, , ...words] = line.split(" ");
      if (found.has(name)) throw new Error(`the grammar defines ${name} twice`);
      found.set(name, { rules: (rules = []) });
      words.forEach(add);
    }
  }
  return found;
}

/** Resolves the holes, and finds the kinds that nest and the rules that end them. */
function link() {
  const resolve = (name) => {
    if (!kinds.has(name)) throw new Error(`the grammar does not define ${name}`);
    return kinds.get(name);
  };
  for (const kind of kinds.values()) {
    for (const rule of kind.rules) {
      rule.kind = kind;
      rule.holes = rule.holes.map(resolve);
      rule.uses = variables.reduce((bits, { use }, at) => bits | (use.test(rule.texts.join("\0")) << at), 0);
    }
  }
  const reach = (rules) => {
    const reached = new Set(rules.flatMap((rule) => rule.holes));
    for (const kind of reached) kind.rules.forEach((rule) => rule.holes.forEach((hole) => reached.add(hole)));
    return reached;
  };
  for (const kind of kinds.values()) kind.nests = reach(kind.rules).has(kind);
  for (const kind of kinds.values()) {
    kind.choices = kind.rules.flatMap((rule) => Array(rule.weight).fill(rule));
    kind.endings = kind.choices.filter((rule) => ![...reach([rule])].some((inner) => inner.nests));
  }
}

/** A xorshift generator of numbers in [0, 1). The multiplications set neighbouring seeds apart. */
function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  state = Math.imul(state ^ (state >>> 15), 0x85ebca6b) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (Math.imul(state, 0x2545f491) >>> 0) / 2 ** 32;
  };
}

/** The program of a seed. Its `parts` are trees: the statements, then each variable's declaration. */
export function grow(seed) {
  const random = randomFrom(seed);
  const fill = (rule, depth) => ({ rule, parts: rule.holes.map((kind) => pick(kind, depth)) });
  const pick = (kind, depth) => {
    const rules = kind.nests && random() < (ENDS[depth] ?? 1) ? kind.endings : kind.choices;
    return fill(rules[Math.floor(random() * rules.length)], depth + kind.nests);
  };
  const statements = pick(kinds.get("program"), 0);
  const used = usesOf(statements);
  // Shrinking can bring in a variable that the program did not name.
  const declarations = variables.map(({ rule, plain }, at) => ((used >> at) & 1 ? fill(rule, 1) : plain));
  return { seed, isStrict: random() < 0.3, parts: [statements, ...declarations] };
}

function usesOf(tree) {
  return tree.parts.reduce((bits, part) => bits | usesOf(part), tree.rule.uses);
}

function textOf({ rule, parts }) {
  let text = rule.texts[0];
  for (let at = 0; at < parts.length; at++) text += textOf(parts[at]) + rule.texts[at + 1];
  return text;
}

/** The program as the body of an async function, which ends by logging its variables. */
export function sourceOf({ isStrict, parts: [statements, ...declarations] }) {
  const used = usesOf(statements);
  const isUsed = (_, at) => (used >> at) & 1;
  const names = variables.filter(isUsed).map(({ name }) => name);
  return [
    isStrict && "'use strict';",
    used && `let ${declarations.filter(isUsed).map(textOf).join(", ")};`,
    ...statements.parts.map(textOf),
    used && `log(${names.join(", ")});`,
  ].filter(Boolean).join("\n");
}

/** Each program that results from making one part of this one simpler. */
export function* simplerThan(tree) {
  for (const [at, part] of tree.parts.entries()) {
    const { kind } = part.rule;
    const others = tree.rule ? [simplest(kind), ...within(part).filter((inner) => inner.rule.kind === kind)] : [];
    for (const other of [...others, ...simplerThan(part)]) yield { ...tree, parts: tree.parts.with(at, other) };
  }
}

function simplest({ rules: [rule] }) {
  return { rule, parts: rule.holes.map(simplest) };
}

function within(tree) {
  return tree.parts.flatMap((part) => [part, ...within(part)]);
}
