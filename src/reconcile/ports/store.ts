export interface Stored<T> {
  readonly key: string;
  readonly value: T;
  readonly etag: string;
  /** It is stored in an older format. */
  readonly isOutdated?: boolean;
}

/** Without an ETag, the row must not exist yet. */
export type Update<T> = Pick<Stored<T>, 'key' | 'value'> & { readonly etag: string | undefined };

/** Every write is conditional. Losing a race is an outcome; an unreachable store throws. */
export interface Table<T> {
  get(key: string): Promise<Stored<T> | undefined>;
  /** In the order of their keys. With `isMarked`, only those that the format marks. */
  list(query?: {
    readonly after?: string;
    readonly limit?: number;
    readonly isMarked?: true;
  }): Promise<Stored<T>[]>;
  /** Returns nothing if the row has changed since it was read. */
  put(update: Update<T>): Promise<Stored<T> | undefined>;
  /** Each row stands or falls alone. Returns the keys of those that had changed. */
  putAll(updates: readonly Update<T>[]): Promise<string[]>;
  remove(row: Pick<Stored<T>, 'key' | 'etag'>): Promise<boolean>;
}

/** Large values that are written once. */
export interface Archive<T> {
  get(key: string): Promise<T | undefined>;
  put(key: string, value: T): Promise<void>;
  remove(key: string): Promise<void>;
}

/** How the values of one table are stored. One of an older version is upgraded as it is read. */
export interface Format<T> {
  readonly version: number;
  readonly upgrade: (value: never, from: number) => T;
  /** A row that can no longer be read whole is dropped. Any other is an error, so that it can be restored. */
  readonly isExpendable?: boolean;
  /** Picks the few rows that are often listed by themselves. To change what it picks is a new version. */
  readonly isMarked?: (value: T) => boolean;
}

/** Values are JSON, in version 1 unless a format is given. Names and keys are lower-case letters, digits and hyphens. */
export interface Store {
  table<T>(name: string, format?: Format<T>): Table<T>;
  archive<T>(name: string, format?: Format<T>): Archive<T>;
}
