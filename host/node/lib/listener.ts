// Answers the questions of one run with the programmer's functions.
import type { Answer, CallInfo, Interest, Listener, Question } from './bridge.js';
import { encode, NoJsonForm } from './encode.js';
import { ToolError } from './error.js';
import type { Attendance, Decision, Policy } from './options.js';
import { listRulings } from './rulings.js';
import type { CallRecord, NumberedEvent } from './schema.js';
import type { Call, Toolbox } from './tools.js';

/** A sandbox's functions. */
export interface Hooks {
  toolbox: Toolbox;
  policy: Policy | undefined;
  onError(error: unknown, source: string): void;
}

export class RunListener implements Listener {
  readonly signal: AbortSignal | undefined;
  readonly #hooks: Hooks;
  readonly #attendance: Attendance;
  readonly #history: CallRecord[] = [];

  constructor(hooks: Hooks, attendance: Attendance) {
    this.#hooks = hooks;
    this.#attendance = attendance;
    this.signal = attendance.signal;
  }

  async answer(question: Question, interest: Interest): Promise<Answer> {
    try {
      const result = await this.#consult(question, interest);
      if (question[0] === 'call') return send(result);
      if (question[0] === 'judge' && !isDecision(result)) {
        throw new TypeError("a policy must give 'allow', 'ask' or { deny: message }");
      }
      return ['value', question[0] === 'append' ? 'null' : encode(result, 'the answer')];
    } catch (error) {
      if (error instanceof ToolError && question[0] === 'call') return this.#explain(error);
      // A function that was told to stop is expected to throw.
      if (!interest.isLost) this.#log(error, sourceOf(question));
      return ['hidden', `${sourceOf(question)} failed`];
    }
  }

  async hear(event: NumberedEvent): Promise<void> {
    try {
      await this.#attendance.onEvent?.(event);
    } catch (error) {
      this.#log(error, 'onEvent');
    }
  }

  #consult(question: Question, interest: Interest): unknown {
    const { context, store, attend } = this.#attendance;
    switch (question[0]) {
      case 'call': {
        const call = new OpenCall(question[3], context, interest);
        return this.#hooks.toolbox.handler(question[4])(call.args, call);
      }
      case 'judge':
        for (const call of question[4]) this.#history[call.id] = call;
        return this.#hooks.policy!(new OpenCall(question[3], context, interest), this.#history.slice());
      case 'append':
        return store!.append(question[3], question[4], question[5]);
      case 'ask':
        return Promise.resolve(attend!(question[3], interest.signal)).then(given => given && listRulings(given));
    }
  }

  /** Data that has no JSON form is logged, and the script still gets the message. */
  #explain({ kind, message, data }: ToolError): Answer {
    const text = String(message).toWellFormed();
    try {
      if (data !== undefined) return ['detailed', encode({ message: text, data, unknown: kind === 'unknown' }, 'error')];
    } catch (error) {
      this.#log(error, 'sending a ToolError');
    }
    return [kind, text];
  }

  /** An exception of `onError` is uncaught, like that of any listener, and does not hold up the run. */
  #log(error: unknown, source: string): void {
    queueMicrotask(() => this.#hooks.onError(error, source));
  }
}

export class OpenCall implements Call {
  readonly id: number;
  readonly tool: string;
  readonly key: string;
  readonly args: unknown;
  readonly context: unknown;
  readonly #interest: Interest;

  constructor([id, tool, key, args]: CallInfo, context: unknown, interest: Interest) {
    this.id = id;
    this.tool = tool;
    this.key = key;
    this.args = args;
    this.context = context;
    this.#interest = interest;
  }

  get signal(): AbortSignal {
    return this.#interest.signal;
  }

  /** As the signal's `throwIfAborted`, without the cost of making one. */
  throwIfAbandoned(): void {
    if (this.#interest.isLost) this.signal.throwIfAborted();
  }
}

function send(result: unknown): Answer {
  try {
    return ['value', encode(result, 'result')];
  } catch (error) {
    // The tool has done its work, and a model that did not know might call it again.
    if (error instanceof NoJsonForm) return ['error', `the tool ran, but its ${error.message}`];
    throw error;
  }
}

function isDecision(said: any): said is Decision {
  return said === 'allow' || said === 'ask' || typeof said?.deny === 'string';
}

function sourceOf(question: Question): string {
  if (question[0] === 'call') return `the tool ${JSON.stringify(question[3][1])}`;
  return { judge: 'the policy', append: "the journal's store", ask: 'attend' }[question[0]];
}
