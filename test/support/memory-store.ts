/** The Store port in memory. Values pass through JSON, as they do on their way to storage. */
export function createMemoryStore() {
  const contents = new Map();
  let writes = 0;
  const rowsOf = (name) => contents.get(name) ?? contents.set(name, new Map()).get(name);

  function table(name, format) {
    const rows = rowsOf(name);
    const open = (key) =>
      rows.has(key) ? { key, value: JSON.parse(rows.get(key).json), etag: rows.get(key).etag } : undefined;
    const put = ({ key, value, etag }) => {
      if (rows.get(key)?.etag !== etag) return undefined;
      rows.set(key, { json: JSON.stringify(value), etag: String(++writes) });
      return open(key);
    };
    return {
      get: async (key) => open(key),
      list: async ({ after = '', limit, isMarked } = {}) =>
        [...rows.keys()]
          .filter((key) => key > after)
          .sort()
          .map(open)
          .filter(({ value }) => !isMarked || format.isMarked(value))
          .slice(0, limit),
      put: async (update) => put(update),
      putAll: async (updates) => updates.filter((update) => !put(update)).map(({ key }) => key),
      async remove({ key, etag }) {
        if (rows.has(key) && rows.get(key).etag !== etag) return false;
        writes++;
        rows.delete(key);
        return true;
      },
    };
  }

  function archive(name) {
    const blobs = rowsOf(`archive/${name}`);
    return {
      get: async (key) => (blobs.has(key) ? JSON.parse(blobs.get(key).json) : undefined),
      put: async (key, value) => void blobs.set(key, { json: JSON.stringify(value) }),
      remove: async (key) => void blobs.delete(key),
    };
  }

  return {
    table,
    archive,
    writeCount: () => writes,
    everything: () =>
      [...contents.values()].flatMap((rows) => [...rows.values()].map(({ json }) => json)).join('\n'),
    wipe: () => contents.forEach((rows) => rows.clear()),
  };
}
