// Keeps what scripts store apart by conversation, as one set of tools often serves every user.
//
// The SDK has no id for a conversation, so a reply that stores something carries a random mark, and
// later calls find it among their messages.
import { randomUUID } from 'node:crypto';
import type { ModelMessage } from 'ai' with { 'resolution-mode': 'import' };
import { decode } from '../decode.js';
import { encode } from '../encode.js';
import type { State } from '../schema.js';

const MARKS = /fuelcell-state-[\da-f-]{36}/g;
const MAX_CHARACTERS = 128 << 20;
/** What a conversation counts for beyond its JSON. */
const OVERHEAD = 256;

/** The JSON of each state by its mark, with the least recently written first. */
const states = new Map<string, string>();
let characters = 0;

/** The calls of one step share their messages, and so get the same new mark. */
const marks = new WeakMap<ModelMessage[], string>();

export class Conversation {
  readonly mark: string;
  /** The state as this call found it. */
  readonly state: State;

  constructor(messages: ModelMessage[]) {
    this.mark = marks.get(messages) ?? findMark(messages) ?? `fuelcell-state-${randomUUID()}`;
    marks.set(messages, this.mark);
    this.state = this.#read();
  }

  /** Keeps only the keys that the call changed, as calls may overlap. Gives whether there were any. */
  update(after: State): boolean {
    const keys = new Set([...Object.keys(this.state), ...Object.keys(after)]);
    const text = (state: State, key: string) => Object.hasOwn(state, key) && encode(state[key], key);
    const changed = [...keys].filter(key => text(this.state, key) !== text(after, key));
    if (changed.length === 0) return false;
    const changes = changed.map(key => [key, Object.hasOwn(after, key) ? after[key] : undefined]);
    const json = encode({ ...this.#read(), ...Object.fromEntries(changes) }, 'state');
    forget(this.mark);
    for (const oldest of states.keys()) {
      if (characters + json.length <= MAX_CHARACTERS) break;
      forget(oldest);
    }
    states.set(this.mark, json);
    characters += json.length + OVERHEAD;
    return true;
  }

  #read(): State {
    return decode(states.get(this.mark) ?? '{}');
  }
}

function forget(mark: string): void {
  const json = states.get(mark);
  if (json !== undefined && states.delete(mark)) characters -= json.length + OVERHEAD;
}

function findMark(messages: ModelMessage[]): string | undefined {
  const results = messages.flatMap(message => (message.role === 'tool' ? message.content : []));
  for (const part of results.reverse()) {
    if (part.type !== 'tool-result' || !['run_script', 'resume_script'].includes(part.toolName)) continue;
    const mark = encode(part.output, 'output').match(MARKS)?.findLast(it => states.has(it));
    if (mark) return mark;
  }
  return undefined;
}
