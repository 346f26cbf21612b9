// Keeps what scripts store apart by conversation, as one set of tools often serves every user.
//
// The SDK has no id for a conversation. So each call that stores something leaves a record, which
// never changes, and its output carries the record's random id. A conversation that is forked or
// regenerated thus has only the state of its own messages.
import { randomBytes } from 'node:crypto';
import type { ModelMessage, ToolResultPart } from 'ai' with { 'resolution-mode': 'import' };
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

const CUT_PREFIX = 'cut:';

/** Each key that a call of one step has changed, with the id of its run. */
type Claims = Map<string, string>;

/** The SDK gives the calls of a step one array. For approved calls it is the program's own, which may grow. */
const steps = new WeakMap<ModelMessage[], { length: number; claims: Claims }>();

function claimsOf(messages: ModelMessage[]): Claims {
  let step = steps.get(messages);
  if (step?.length !== messages.length) steps.set(messages, (step = { length: messages.length, claims: new Map() }));
  return step.claims;
}

export class Conversation {
  private constructor(
    private readonly journals: Journals,
    private readonly claims: Claims,
    private readonly found: StateRecord['found'],
    /** The state as this call found it. */
    readonly state: State,
  ) {}

  static async of(messages: ModelMessage[], journals: Journals): Promise<Conversation> {
    const claims = claimsOf(messages);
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
    return new Conversation(journals, claims, [...(places ?? [])], Object.fromEntries(entries));
  }

  /**
   * Records what the run changed, if anything, and gives the id for its output. As the agent does, it
   * refuses a run if another of the step has changed one of its keys, and then gives a notice for the model.
   */
  async update(after: State, runId: string): Promise<{ stateId?: string; notice?: string }> {
    const isKept = (key: string, value: unknown) => Object.hasOwn(this.state, key) && encode(this.state[key], key) === encode(value, key);
    const stored = Object.entries(after).filter(([key, value]) => !isKept(key, value));
    const deleted = Object.keys(this.state).filter(key => !Object.hasOwn(after, key));
    const keys = [...stored.map(([key]) => key), ...deleted];
    if (keys.length === 0) return {};

    const taken = new Set(keys.filter(key => (this.claims.get(key) ?? runId) !== runId));
    const own = [...taken].find(key => !key.startsWith(CUT_PREFIX));
    if (own !== undefined) {
      const reason = `another one changed ${JSON.stringify(own.slice(0, 200))} after this one started`;
      return { notice: `This script failed: ${reason}, so nothing that this one stored is kept; its calls stand.` };
    }
    for (const key of keys) if (!taken.has(key)) this.claims.set(key, runId);
    // The agent chose the keys that are still taken, so that is no fault of the script's.
    const [cut] = stored.find(([key]) => taken.has(key)) ?? [];
    const notice = cut && `The value that was cut is not kept: ${JSON.stringify(cut.slice(0, 200))} holds that of another script.`;

    const stateId = randomBytes(16).toString('hex');
    const record: StateRecord = {
      found: this.found,
      stored: Object.fromEntries(stored.filter(([key]) => !taken.has(key))),
      deleted: deleted.filter(key => !taken.has(key)),
    };
    await this.journals.create(stateId, [encode(record, 'state')]);
    return { stateId, notice };
  }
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
