export const isObjectId = (text: string): boolean => /^[\da-f]{40}$/i.test(text);

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** What follows the name of a file that may have been read at a pin. */
export const atCommit = (commit: string | undefined): string =>
  commit === undefined ? '' : ` at ${shortCommit(commit)}`;
