import { describeLine, isError } from '../core/diagnostic.ts';
import { formatPreview } from './markdown/plan.ts';
import { summaryOfPreview, type Preview } from './preview.ts';
import { publicPreview } from './public.ts';
import { withShortIds } from './status/refusal.ts';

const MOST_ANNOTATIONS = 100;

/** A preview as the status of a pull request's head. */
export function statusOf(preview: Preview, deployment: string) {
  const forPublic = publicPreview(preview);
  return {
    state: summaryOfPreview(preview).state,
    ...wordsFor(preview, deployment),
    ...(forPublic !== preview && { inPublic: wordsFor(forPublic, deployment) }),
  };
}

function wordsFor(preview: Preview, deployment: string) {
  const { headline, counts } = summaryOfPreview(preview);
  const problems = 'problems' in preview ? preview.problems : [];
  const error = preview.type === 'invalid' ? problems.find(isError) : undefined;
  const otherwise = preview.type === 'error' ? preview.reason : counts;
  const detail = error ? `${describeLine(error)} ${error.message}` : otherwise;
  // The lines of a pinned file are not those of the commit that is marked.
  const annotations = problems
    .filter(({ commit }) => commit === undefined)
    .slice(0, MOST_ANNOTATIONS)
    .map(({ frame, url, ...diagnostic }) => diagnostic);
  return {
    description: detail === undefined ? headline : `${headline}: ${withShortIds(detail)}`,
    details: { summary: formatPreview(preview, deployment), annotations },
  };
}
