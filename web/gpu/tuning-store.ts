// What tuning has found, as it is exported, and as IndexedDB keeps it.

const FORMAT = 'gridloom-tuning';
const VERSION = 1;
const STORE = 'adapters';
/** Storage can be blocked by another page for good. */
const PATIENCE_MS = 5000;

/** The chosen candidate's label, by key. */
export type Choices = Record<string, string>;

export interface TuningCache {
  readonly format: string;
  readonly version: number;
  readonly adapters: Readonly<Record<string, Choices>>;
}

/** @internal */
export function cacheOf(adapters: Record<string, Choices>): TuningCache {
  return { format: FORMAT, version: VERSION, adapters };
}

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value ? Object.entries(value) : [];
}

/** @internal What is sound in a cache that may be damaged, or of another version. */
export function adaptersIn(cache: unknown): [string, Choices][] {
  const { format, version, adapters } = (cache ?? {}) as Partial<TuningCache>;
  const isText = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === 'string' && !entry.join().includes('\0');
  return entriesOf(format === FORMAT && version === VERSION && adapters).map(
    ([adapter, choices]) => [adapter, Object.fromEntries(entriesOf(choices).filter(isText))],
  );
}

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(reject, PATIENCE_MS);
  });
}

/** Without storage, as in Node or in a sandboxed frame, it gives undefined. */
async function inStore<T>(
  mode: IDBTransactionMode,
  use: (store: IDBObjectStore) => IDBRequest<T>,
): Promise<T | undefined> {
  try {
    const opening = indexedDB.open(FORMAT);
    // A page that never tunes gets no database.
    opening.onupgradeneeded = () =>
      mode === 'readonly' ? opening.transaction?.abort() : opening.result.createObjectStore(STORE);
    const database = await settled(opening);
    try {
      return await settled(use(database.transaction(STORE, mode).objectStore(STORE)));
    } finally {
      database.close();
    }
  } catch {
    return undefined;
  }
}

/** @internal */
export async function loadCaches(): Promise<unknown[]> {
  return (await inStore('readonly', (store) => store.getAll())) ?? [];
}

/** @internal Other pages' choices are kept. */
export async function saveChoices(adapter: string, choices: Choices): Promise<void> {
  const stored = new Map(adaptersIn(await inStore('readonly', (store) => store.get(adapter)))).get(
    adapter,
  );
  await inStore('readwrite', (store) =>
    store.put(cacheOf({ [adapter]: { ...stored, ...choices } }), adapter),
  );
}
