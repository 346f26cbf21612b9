// @ts-check
// The names that transformed scripts need, for an engine other than fuelcell's own.

/**
 * Defines the runtime names on the global object that a script will run in. Call it once per run.
 *
 * @param {Record<string, unknown>} global
 * @param {object} host
 * @param {(name: string, ...args: unknown[]) => Promise<unknown>} host.callTool
 * @param {object} host.console
 * @param {number} host.maxIterations How many loop bodies the run may enter.
 * @param {() => never} host.abort Ends the run. Stop the engine here if it has a way to: a script
 *   can catch an exception, though it can then enter no loop.
 * @param {string} [host.prefix]
 */
// oxlint-disable-next-line no-unused-vars -- The engine that loads this file calls it.
function installRuntime(global, { callTool, console, maxIterations, abort, prefix = '__safe_' }) {
  let iterations = 0;

  function tick() {
    if (++iterations > maxIterations) abort();
  }

  /** @param {Iterable<unknown>} iterable */
  function* forOf(iterable) {
    for (const item of iterable) {
      tick();
      yield item;
    }
  }

  for (const [name, value] of Object.entries({ callTool, console, tick, forOf })) {
    Object.defineProperty(global, prefix + name, { value });
  }
  // A script that may replace one of these keeps its plain name.
  Object.assign(global, { callTool, console });
}
