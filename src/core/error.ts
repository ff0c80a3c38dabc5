/** What went wrong, from whatever was thrown. */
export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message || error.name : String(error)).trim();
