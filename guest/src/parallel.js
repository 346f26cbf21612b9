// Evaluates to the `parallel` global.
(() => {
  const { from } = Array;
  const all = Promise.all.bind(Promise);

  /**
   * Maps `items` concurrently and keeps their order. Without `map`, the items are the tasks.
   * @param {Iterable<unknown>} items
   * @param {(item: unknown, index: number, items: unknown[]) => unknown} [map]
   * @returns {Promise<unknown[]>}
   */
  return async function parallel(items, map) {
    const list = [...items];
    return await all(
      from(list, async (item, index) => {
        if (typeof map === 'function') return map(item, index, list);
        return typeof item === 'function' ? item() : item;
      }),
    );
  };
})();
