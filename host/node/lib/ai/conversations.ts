// Keeps what scripts store apart by conversation, as one set of tools often serves every user.
//
// The SDK has no id for a conversation. So each call that stores something leaves a record, which
// never changes, and its output carries the record's random id. A conversation that is forked or
// regenerated thus has only the state of its own messages.
import { randomBytes } from 'node:crypto';
import type { ModelMessage, ToolResultPart } from 'ai' with { 'resolution-mode': 'import' };
import type { Agent, Change } from '../agent.js';
import { decode } from '../decode.js';
import { encode } from '../encode.js';
import type { State } from '../schema.js';
import type { Journals } from './journals.js';

interface StateRecord {
  /** Each key that the call found, with the id of the record that has its value. */
  found: [key: string, id: string][];
  stored: State;
  deleted: string[];
}

/** What the calls of one step have changed, by the ids of their runs and in the order in which they ended. */
type Changes = Map<string, Change>;

/** The SDK gives the calls of a step one array. For approved calls it is the program's own, which may grow. */
const steps = new WeakMap<ModelMessage[], { length: number; changes: Changes }>();

function changesOf(messages: ModelMessage[]): Changes {
  let step = steps.get(messages);
  if (step?.length !== messages.length) steps.set(messages, (step = { length: messages.length, changes: new Map() }));
  return step.changes;
}

export class Conversation {
  private constructor(
    private readonly journals: Journals,
    private readonly changes: Changes,
    private readonly found: StateRecord['found'],
    /** The state as this call found it. */
    readonly state: State,
  ) {}

  static async of(messages: ModelMessage[], journals: Journals): Promise<Conversation> {
    const changes = changesOf(messages);
    const records = new Map<string, StateRecord | undefined>();
    const read = async (id: string) => {
      if (!records.has(id)) records.set(id, toRecord(await journals.read(id)));
      return records.get(id);
    };
    // The calls of one step find the same state, and each adds its own changes.
    let places: Map<string, string> | undefined;
    for (const id of messages.map(idsIn).findLast(ids => ids.length > 0) ?? []) {
      const record = await read(id);
      if (!record) continue;
      places ??= new Map(record.found);
      for (const key of Object.keys(record.stored)) places.set(key, id);
      for (const key of record.deleted) places.delete(key);
    }
    const entries = [];
    for (const [key, id] of places ?? []) {
      const record = await read(id);
      if (record) entries.push([key, record.stored[key]]);
    }
    return new Conversation(journals, changes, [...(places ?? [])], Object.fromEntries(entries));
  }

  /**
   * Records what the run changed, if anything, and gives the id for its output. The agent decides what is
   * kept beside the changes of the step's other runs, and gives notices for the model of what is not.
   */
  async update(agent: Agent, state: State, runId: string): Promise<{ stateId?: string; notices: string[] }> {
    const change = { before: changedIn(this.state, state), after: changedIn(state, this.state) };
    const keys = Object.keys({ ...change.before, ...change.after });
    if (keys.length === 0) return { notices: [] };

    // A run whose reply is regenerated keeps its place, and so its outcome.
    this.changes.set(runId, change);
    const losses = agent.merge(this.state, [...this.changes.values()]);
    const { keys: lostKeys, notices } = losses[[...this.changes.keys()].indexOf(runId)]!;
    const lost = new Set(lostKeys);
    if (lost.size === keys.length) return { notices };

    const stateId = randomBytes(16).toString('hex');
    const record: StateRecord = {
      found: this.found,
      stored: Object.fromEntries(Object.entries(change.after).filter(([key]) => !lost.has(key))),
      deleted: keys.filter(key => !lost.has(key) && !Object.hasOwn(change.after, key)),
    };
    await this.journals.create(stateId, [encode(record, 'state')]);
    return { stateId, notices };
  }
}

/** The entries of `state` that `other` lacks, or has with another value. */
function changedIn(state: State, other: State): State {
  const isSame = (key: string, value: unknown) => Object.hasOwn(other, key) && encode(other[key], key) === encode(value, key);
  return Object.fromEntries(Object.entries(state).filter(([key, value]) => !isSame(key, value)));
}

/**
 * Reads a record, if the lines are one. An id from the messages may be that of a deleted record, or
 * of a journal.
 */
function toRecord([line = '{}']: string[]): StateRecord | undefined {
  const record = decode(line);
  return record.found && record;
}

function idsIn({ role, content }: ModelMessage): string[] {
  const ids = role === 'tool' ? content.map(part => part.type === 'tool-result' && idOf(part)) : [];
  // An id becomes the name of a file, so it is checked strictly.
  return ids.filter((id): id is string => typeof id === 'string' && /^[\da-f]{32}$/.test(id));
}

/**
 * The state id of a tool's result. It is kept beside the text, where no script can put one. The
 * output is JSON if `toModelOutput` has not seen it.
 */
function idOf({ toolName, output }: ToolResultPart): unknown {
  if (toolName !== 'run_script' && toolName !== 'resume_script') return undefined;
  if (output.type === 'json') return (output.value as { stateId?: unknown } | null)?.stateId;
  const text = output.type === 'content' ? output.value[0] : output;
  return text?.providerOptions?.fuelcell?.stateId;
}
