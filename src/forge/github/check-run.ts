import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import type { CommitStatus } from '../../reconcile/ports/forge.ts';
import { written, type Client } from '../client.ts';
import { plainLine, shorten, shortenToBytes } from '../text.ts';

const annotationsPerRequest = 50;
/** Each request counts against a limit of 80 writes a minute. */
const maxAnnotations = 500;
const maxTitleLength = 255;
const maxTextBytes = 64_000;

/**
 * A run is born completed, so no crash can leave one in progress: the status alone says "pending".
 * It is a new run every time, because annotations can be added to a run but never taken away.
 */
export async function writeCheckRun(client: Client, commit: string, status: CommitStatus): Promise<void> {
  const { context, state, description, link, details } = status;
  if (!details || state === 'pending') return;

  const annotations = errorsFirst(details.annotations)
    .filter(({ file }) => file !== '')
    .slice(0, maxAnnotations)
    .map(toAnnotation);
  const output = (from: number) => ({
    title: shorten(plainLine(description), maxTitleLength),
    summary: shortenToBytes(details.summary, maxTextBytes),
    annotations: annotations.slice(from, from + annotationsPerRequest),
  });

  const runs = '/repos/{owner}/{repo}/check-runs';
  // Under the status's own name, a rule that requires the one would also require the other.
  const run = { name: `${context} (details)`, head_sha: commit, details_url: link, conclusion: state };
  const { id } = await client.call(
    `POST ${runs}`,
    { ...run, status: 'completed', output: output(0) },
    written,
  );
  for (let from = annotationsPerRequest; from < annotations.length; from += annotationsPerRequest) {
    await client.call(`PATCH ${runs}/{id}`, { id, output: output(from) }, written);
  }
}

function errorsFirst(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...diagnostics.filter(isError), ...diagnostics.filter((each) => !isError(each))];
}

function toAnnotation(diagnostic: Diagnostic) {
  const line = Math.max(1, diagnostic.line);
  return {
    path: diagnostic.file,
    start_line: line,
    end_line: line,
    annotation_level: isError(diagnostic) ? 'failure' : 'warning',
    title: shorten(diagnostic.code, maxTitleLength),
    message: shortenToBytes(diagnostic.message, maxTextBytes),
  };
}
