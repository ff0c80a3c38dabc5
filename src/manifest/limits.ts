const MIB = 1024 * 1024;

/** Far above real use: they only keep one bad commit from exhausting the host. */
export const LIMITS = {
  files: 50_000,
  fileBytes: 16 * MIB,
  totalBytes: 64 * MIB,
  nesting: 64,
  /** Values that aliases may add to a file, beyond one for each of its characters. */
  aliasedValues: 10_000,
  /** Characters that variables may add to one value. */
  expandedText: 65_536,
  /** For `exclude`, over the whole tree. */
  matchingSeconds: 10,
} as const;

export const inMebibytes = (bytes: number): string => `${bytes / MIB} MiB`;
