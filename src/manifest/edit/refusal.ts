import type { Location } from '../../core/diagnostic.ts';

export type Line = Pick<Location, 'file' | 'line' | 'commit'>;

/** Why something is left for a person to edit, and the way to do it. It never holds a value from Azure. */
export class NotEditable extends Error {
  constructor(
    reason: string,
    readonly at?: Line,
  ) {
    super(reason);
  }
}

export function unlessNotEditable(error: unknown): NotEditable {
  if (error instanceof NotEditable) return error;
  throw error;
}
