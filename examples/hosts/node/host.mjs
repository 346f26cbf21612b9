// Runs scripts in fuelcell's guest, as jco transpiled it into ./guest.

import { readFileSync } from 'node:fs';
import { Script, createContext } from 'node:vm';

import { instantiate } from './guest/guest.js';
import { parse, stringify } from './json.mjs';
import { withMemoryCap } from './memory.mjs';

/**
 * @import { Level, Progress, Result } from './guest/guest.js'
 * @typedef {Record<string, (args: any) => unknown>} Tools
 * @typedef {typeof STANDARD} Limits
 */

/** The limits of fuelcell's standard level. Node has no fuel, so the deadline stands in for it. */
const STANDARD = {
  timeoutMs: 30_000,
  maxMemoryBytes: 128 << 20,
  maxIterations: 50_000_000,
  maxToolCalls: 100,
  maxConsoleCalls: 100_000,
  maxConsoleOutputBytes: 16 << 20,
  maxValueBytes: 16 << 20,
  maxTotalValueBytes: 64 << 20,
};
const FAILURE_CODES = {
  syntax: 'SYNTAX_ERROR',
  script: 'SCRIPT_ERROR',
  tool: 'TOOL_ERROR',
  'invalid-value': 'INVALID_VALUE',
  setup: 'INTERNAL_ERROR',
  'time-zone': 'INVALID_REQUEST',
};
const HALT_CODES = {
  iterations: 'ITERATION_LIMIT',
  'value-size': 'VALUE_LIMIT',
  'value-depth': 'VALUE_LIMIT',
  memory: 'MEMORY_LIMIT',
  refused: 'INTERNAL_ERROR',
};
/** Time past the deadline in which a step may end, so that `finish` still gets its turn. */
const GRACE_MS = 100;

/** A failure whose message the script may read. Any other shows as "tool failed". */
export class ToolError extends Error {}

/**
 * Runs an async function body in a fresh instance, and gives a report as fuelcell does.
 * The thread is blocked while the script computes, until the deadline at most.
 *
 * @param {string} script
 * @param {Tools} tools
 * @param {object} [options]
 * @param {Partial<Limits>} [options.limits]
 * @param {string} [options.prefix] For the output of `fuelcell transform --no-wrap-in-main`.
 * @param {Record<string, unknown>} [options.state]
 * @param {string} [options.timeZone]
 */
export async function run(script, tools, { limits, prefix, state = {}, timeZone } = {}) {
  const execution = new Execution(tools, { ...STANDARD, ...limits }, state);
  await execution.drive(script, prefix, timeZone);
  return execution.report();
}

/** @type {Map<string, WebAssembly.Module>} */
const modules = new Map();

/**
 * @param {string} file
 * @param {number} maxMemoryBytes
 */
function compiled(file, maxMemoryBytes) {
  const key = `${file} ${maxMemoryBytes}`;
  const read = () => readFileSync(new URL(`guest/${file}`, import.meta.url));
  const module = modules.get(key) ?? new WebAssembly.Module(withMemoryCap(read(), maxMemoryBytes));
  modules.set(key, module);
  return module;
}

// `vm` is here only for its watchdog, which can stop wasm that never returns. It isolates nothing.
const watched = { context: createContext(), call: new Script('work()') };

/** One run. Times are in milliseconds. */
class Execution {
  /** @type {Partial<Limits>} */
  used = {};
  /** @type {{level: Level, text: string}[]} */
  console = [];
  /** @type {{id: number, name: string, args: string}[]} */
  requests = [];
  /** @type {Map<number, Result<string, string> | undefined>} Started calls, and their replies. */
  flight = new Map();
  /** @type {Progress['nextTimer']} */
  timer;
  /** @type {string | undefined} */
  value;
  /** @type {{code: string, message: string} | undefined} */
  error;
  hasStored = false;
  wake = () => {};

  /**
   * @param {Tools} tools
   * @param {Limits} limits
   * @param {Record<string, unknown>} state
   */
  constructor(tools, limits, state) {
    this.tools = tools;
    this.limits = limits;
    this.state = new Map(Object.entries(state).map(([key, value]) => [key, stringify(value)]));
    this.guest = instantiate((file) => compiled(file, limits.maxMemoryBytes), {
      'call-tool': {
        default: (id, name, args) => {
          if (this.charge('maxToolCalls', 1, 'TOOL_CALL_LIMIT') && this.chargeValue(args)) {
            this.requests.push({ id, name, args });
          }
          return !this.error;
        },
      },
      'find-tool': {
        default: (namespace, key) => {
          const name = namespace === undefined ? key : `${namespace}:${key}`;
          return {
            tool: Object.hasOwn(tools, name) ? name : undefined,
            namespace: namespace === undefined && this.listTools(key).length ? key : undefined,
          };
        },
      },
      'list-tools': { default: (namespace) => this.listTools(namespace) },
      load: { default: (key) => this.state.get(key) },
      store: {
        default: (key, value) => {
          this.hasStored = true;
          if (value === undefined) this.state.delete(key);
          else if (this.chargeValue(key + value)) this.state.set(key, value);
          return !this.error;
        },
      },
      console: {
        default: (level, text) => {
          this.charge('maxConsoleCalls', 1, 'CONSOLE_LIMIT');
          if (this.charge('maxConsoleOutputBytes', Buffer.byteLength(text), 'CONSOLE_LIMIT')) {
            this.console.push({ level, text });
          }
          return !this.error;
        },
      },
      halt: {
        default: (limit) => this.fail(HALT_CODES[limit], `the script reached the ${limit} limit`),
      },
      'fuelcell:guest/types@0.2.0': {},
    });
    this.origin = performance.now();
    this.deadline = this.origin + limits.timeoutMs;
  }

  /** @param {string} [namespace] */
  listTools(namespace) {
    const paths = Object.keys(this.tools).map((name) => name.split(/:(.*)/s, 2));
    if (namespace === undefined) return [...new Set(paths.map(([first]) => first))].sort();
    return paths.flatMap(([first, ...rest]) => (first === namespace ? rest : [])).sort();
  }

  /**
   * @param {string} body
   * @param {string} [prefix]
   * @param {string} [timeZone]
   */
  async drive(body, prefix, timeZone) {
    const [low, high] = crypto.getRandomValues(new BigUint64Array(2));
    this.step(() =>
      this.guest.start({
        body,
        prefix,
        seed: [low, high],
        startTime: BigInt(Date.now()),
        timeZone,
        maxIterations: BigInt(this.limits.maxIterations),
        maxValueBytes: this.limits.maxValueBytes,
        maxConsoleBytes: this.limits.maxConsoleOutputBytes,
        maxMemoryBytes: this.limits.maxMemoryBytes,
      }),
    );
    await this.feed();
    this.step(() => this.guest.finish());
    if (this.value === undefined) {
      this.fail('DEADLOCK', 'the script waits for a promise that nothing will settle');
    }
    while (this.timeLeft() > 0 && [...this.flight.values()].includes(undefined)) {
      await this.wait(Infinity);
    }
  }

  /** Gives the guest one reply or timer at a time, until none is left. */
  async feed() {
    let now = 0;
    while (!this.error && (this.requests.length || this.flight.size || this.timer)) {
      if (this.timeLeft() <= 0) return this.expire();
      // Leftover timers run the clock forward, and a call that they make waits for its time.
      if (now <= this.clock()) this.requests.splice(0).forEach((call) => this.launch(call));
      const due = Number(this.timer?.due ?? Infinity);
      const runsForward = this.value !== undefined && !this.requests.length && !this.flight.size;
      if (runsForward && Number(this.timer?.setAt) > this.limits.timeoutMs) return;

      if (!runsForward && !this.firstReply()) {
        await this.wait(Math.min(due, this.requests.length ? now : Infinity));
      }
      const [id = 0, reply] = this.firstReply() ?? [];
      if (reply) {
        now = Math.max(now, this.clock());
        this.flight.delete(id);
        if (this.chargeValue(reply.val)) this.step(() => this.guest.settle(id, reply, BigInt(now)));
      } else if (runsForward || due <= this.clock()) {
        now = Math.max(now, due);
        this.step(() => this.guest.fireTimer());
      }
    }
  }

  firstReply() {
    return this.flight.entries().find(([, reply]) => reply);
  }

  /** @param {number} until Returns when the clock reads this, at a reply, or at the deadline. */
  async wait(until) {
    const { promise, resolve } = Promise.withResolvers();
    const delay = Math.min(until - this.clock(), this.timeLeft());
    const timeout = setTimeout(resolve, Math.max(0, delay));
    this.wake = () => resolve(undefined);
    await promise;
    clearTimeout(timeout);
  }

  /** @param {Execution['requests'][number]} call */
  async launch({ id, name, args }) {
    this.flight.set(id, undefined);
    try {
      if (!Object.hasOwn(this.tools, name)) throw new ToolError(`no tool is named \`${name}\``);
      this.flight.set(id, { tag: 'ok', val: stringify(await this.tools[name](parse(args))) });
    } catch (error) {
      const isShown = error instanceof ToolError;
      if (!isShown) console.error('the tool %s failed:', name, error);
      this.flight.set(id, { tag: 'err', val: isShown ? error.message : 'tool failed' });
    }
    this.wake();
  }

  /** @param {() => Progress} work Runs the guest until it has no job left. Not after a failure. */
  step(work) {
    if (this.error) return;
    const began = performance.now();
    try {
      watched.context.work = work;
      const timeout = Math.max(0, Math.ceil(this.timeLeft())) + GRACE_MS;
      /** @type {Progress} */
      const { outcome, nextTimer } = watched.call.runInContext(watched.context, { timeout });
      this.timer = nextTimer;
      if (outcome?.tag === 'err') this.fail(FAILURE_CODES[outcome.val.cause], outcome.val.message);
      if (outcome?.tag === 'ok' && this.chargeValue(outcome.val)) this.value = outcome.val;
    } catch (error) {
      if (this.timeLeft() <= 0) this.fail('TIMEOUT', 'the script went over timeoutMs');
      this.fail(error instanceof RangeError ? 'SCRIPT_ERROR' : 'INTERNAL_ERROR', String(error));
    } finally {
      watched.context.work = undefined;
    }
    // The script's clock leaves computing out, so that a timer set after it gets its delay.
    this.origin += performance.now() - began;
  }

  /** A script that has returned keeps its value, though its leftover work is not done. */
  expire() {
    if (this.value === undefined) this.fail('TIMEOUT', 'the script went over timeoutMs');
  }

  /**
   * Says whether the run may go on.
   *
   * @param {keyof Limits} limit
   * @param {number} amount
   * @param {string} code
   */
  charge(limit, amount, code) {
    const total = (this.used[limit] ?? 0) + amount;
    if (total > this.limits[limit]) this.fail(code, `the script went over ${limit}`);
    else this.used[limit] = total;
    return !this.error;
  }

  /** @param {string} text */
  chargeValue(text) {
    const size = Buffer.byteLength(text);
    if (size > this.limits.maxValueBytes) this.fail('VALUE_LIMIT', 'a value is too large');
    return this.charge('maxTotalValueBytes', size, 'VALUE_LIMIT');
  }

  /**
   * The first failure is the one that is reported.
   *
   * @param {string} code
   * @param {string} message
   */
  fail(code, message) {
    this.error ??= { code, message };
  }

  clock() {
    return Math.floor(performance.now() - this.origin);
  }

  timeLeft() {
    return this.deadline - performance.now();
  }

  report() {
    const entries = this.state.entries().map(([key, text]) => [key, parse(text)]);
    const stored = this.hasStored && { state: Object.fromEntries(entries) };
    const { error, value } = this;
    const verdict = error ? { error } : { value: parse(String(value)), ...stored };
    const stats = { toolCallCount: this.used.maxToolCalls ?? 0 };
    return { success: !this.error, ...verdict, console: this.console, stats };
  }
}
