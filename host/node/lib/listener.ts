// Answers the questions of one run with the programmer's functions.
import type { AboutCall, Answer, Listener, Question, Reply } from './bridge.js';
import { encode, NoJsonForm } from './encode.js';
import { ToolError } from './error.js';
import type { OpenTicket } from './tickets.js';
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

  /**
   * Calls the function that a question is for. This is not async, which would make three promises
   * for each call.
   */
  answer(question: Question, open: OpenTicket, reply: Reply): void {
    const fail = (error: unknown) => reply(open.number, this.#failure(error, question, open));
    const succeed = (result: unknown) => {
      let answer;
      try {
        answer = toAnswer(result, question);
      } catch (error) {
        return fail(error);
      }
      reply(open.number, answer);
    };
    try {
      Promise.resolve(this.#consult(question, open)).then(succeed, fail);
    } catch (error) {
      Promise.reject(error).catch(fail);
    }
  }

  async hear(event: NumberedEvent): Promise<void> {
    try {
      await this.#attendance.onEvent?.(event);
    } catch (error) {
      this.#log(error, 'onEvent');
    }
  }

  #consult(question: Question, open: OpenTicket): unknown {
    const { context, store, attend } = this.#attendance;
    switch (question[0]) {
      case 'call': {
        const call = new OpenCall(question, context, open);
        return this.#hooks.toolbox.handler(question[7])(call.args, call);
      }
      case 'judge':
        for (const call of question[7]) this.#history[call.id] = call;
        return this.#hooks.policy!(new OpenCall(question, context, open), this.#history.slice());
      case 'append':
        return store!.append(question[3], question[4], question[5]);
      case 'ask':
        return Promise.resolve(attend!(question[3], open.signal)).then(given => given && listRulings(given));
    }
  }

  #failure(error: unknown, question: Question, open: OpenTicket): Answer {
    if (error instanceof ToolError && question[0] === 'call') return this.#explain(error);
    // A function that was told to stop is expected to throw.
    if (!open.isAbandoned) this.#log(error, sourceOf(question));
    return ['hidden', `${sourceOf(question)} failed`];
  }

  /**
   * The answer for a `ToolError`. Data that has no JSON form is logged, and the script still gets
   * the message.
   */
  #explain({ kind, message, data }: ToolError): Answer {
    const text = String(message).toWellFormed();
    try {
      if (data !== undefined) return ['detailed', encode({ message: text, data, unknown: kind === 'unknown' }, 'error')];
    } catch (error) {
      this.#log(error, 'sending a ToolError');
    }
    return [kind, text];
  }

  /**
   * Passes an error to `onError` in a microtask, so that an exception there is uncaught, like any
   * listener's, and does not hold up the run.
   */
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
  readonly #open: OpenTicket;

  constructor({ 3: id, 4: tool, 5: key, 6: args }: AboutCall, context: unknown, open: OpenTicket) {
    this.id = id;
    this.tool = tool;
    this.key = key;
    this.args = args;
    this.context = context;
    this.#open = open;
  }

  get signal(): AbortSignal {
    return this.#open.signal;
  }

  /** As the signal's `throwIfAborted`, without the cost of making one. */
  throwIfAbandoned(): void {
    if (this.#open.isAbandoned) this.signal.throwIfAborted();
  }
}

function toAnswer(result: unknown, { 0: type }: Question): Answer {
  if (type === 'call') return send(result);
  if (type === 'judge' && !isDecision(result)) throw new TypeError("a policy must give 'allow', 'ask' or { deny: message }");
  return ['value', type === 'append' ? 'null' : encode(result, 'the answer')];
}

function send(result: unknown): Answer {
  try {
    return ['value', encode(result, 'result')];
  } catch (error) {
    // The message says that the tool ran, or a model might call it again.
    if (error instanceof NoJsonForm) return ['error', `the tool ran, but its ${error.message}`];
    throw error;
  }
}

function isDecision(said: any): said is Decision {
  return said === 'allow' || said === 'ask' || typeof said?.deny === 'string';
}

function sourceOf(question: Question): string {
  if (question[0] === 'call') return `the tool ${JSON.stringify(question[4])}`;
  return { judge: 'the policy', append: "the journal's store", ask: 'attend' }[question[0]];
}
