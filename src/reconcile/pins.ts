import type { Diagnostic } from '../core/diagnostic.ts';
import { messageOf } from '../core/error.ts';
import { cachingParser, type FetchCommit, type LoadOptions } from '../manifest/index.ts';
import type { Context } from './context.ts';
import { MissingObjectError, TooLargeError, WrongTypeError, type Source } from './ports/source.ts';

const MISSING = 'The repository does not have it. Pin a commit that is on the branch.';

/** Fetches pinned commits. A failure that may pass says nothing about the pin, so it is thrown. */
export const pinsFrom =
  (source: Pick<Source, 'fetch'>, ifMissing = MISSING): FetchCommit =>
  (commit) =>
    source.fetch(commit).catch((error: unknown) => {
      if (error instanceof WrongTypeError)
        return `${error.message} If it is a tag, pin the id that this prints: git rev-parse '${commit}^{commit}'`;
      if (error instanceof MissingObjectError) return ifMissing;
      if (error instanceof TooLargeError) return messageOf(error);
      throw error;
    });

/** The commit may yet be pushed, or reach this replica of the host, so a verdict with this error is not kept. */
export const isUnreachablePin = ({ code }: Diagnostic): boolean => code === 'unreachable-pin';

/** How a deployment reads a commit. */
export const loadOptionsOf = ({
  source,
  deployment: { path, subscription },
}: Pick<Context, 'source' | 'deployment'>) =>
  ({
    path,
    subscription,
    fetchCommit: pinsFrom(source),
    parseSettings: cachingParser(),
  }) satisfies LoadOptions;
