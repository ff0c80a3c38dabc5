import { isError } from '../../core/diagnostic.ts';
import { plural } from '../describe.ts';
import { html, shortCommit, timeOf, type Markup } from './markup.ts';
import type { Page, PageResource } from './page.ts';
import { badgesFor, tally, worstTone, type Tone } from './tone.ts';

interface Banner {
  readonly tone: Tone;
  readonly headline: string;
  readonly detail?: string;
}

const SIGNS: Readonly<Record<Tone, string>> = {
  good: 'M7 12.5l3.5 3.5L17 9',
  bad: 'M8.5 8.5l7 7m0-7l-7 7',
  warn: 'M12 7v6m0 4v.01',
  busy: 'M12 7v5l3 2.5',
  idle: 'M8 12h8',
};

export function bannerOf({ state, commit, unreachable, diagnostics, resources }: Page): Banner {
  const errors = diagnostics.filter(isError).length;
  const stuck = resources.filter(({ outlook }) => outlook === 'stuck');
  const left = resources.filter(({ outlook }) => outlook !== 'done').length;
  const drifted = resources.filter(({ phase }) => phase === 'drifted').length;

  if (state === 'superseded')
    return {
      tone: 'idle',
      headline: 'The branch has moved on',
      detail: 'This is what was done for this commit.',
    };
  if (errors > 0) {
    const detail = 'Nothing of this commit is applied. The last commit without errors stays active.';
    return { tone: 'bad', headline: `${plural(errors, 'error')} in the manifests`, detail };
  }
  if (unreachable !== undefined)
    return { tone: 'bad', headline: 'The branch cannot be read', detail: unreachable };
  if (stuck.length > 0) {
    return {
      tone: worstTone(stuck),
      headline: `${plural(stuck.length, 'resource')} ${stuck.length === 1 ? 'needs' : 'need'} attention`,
      detail: state === 'pending' ? 'Other work goes on meanwhile.' : undefined,
    };
  }
  if (commit === undefined)
    return { tone: 'idle', headline: 'No commit seen yet', detail: 'The first sync has not run.' };
  if (state === 'failure') return { tone: 'bad', headline: 'Not everything was applied' };
  if (state === 'pending') {
    const detail = left > 0 ? `${plural(left, 'resource')} to go.` : 'Reading Azure back.';
    return { tone: 'busy', headline: 'Making Azure match Git', detail };
  }
  return drifted > 0
    ? { tone: 'warn', headline: `Applied, and ${plural(drifted, 'resource')} changed in Azure since` }
    : { tone: 'good', headline: 'Azure matches Git', detail: 'Everything was applied and read back.' };
}

export function bannerCard(page: Page): Markup {
  const { tone, headline, detail } = bannerOf(page);
  const { commit, deployment, syncedAt, scope, resources } = page;
  return html`<section class="banner card ${tone}">
    <svg class="sign" viewBox="0 0 24 24" aria-hidden="true">
      <circle cx="12" cy="12" r="12" />
      <path d="${SIGNS[tone]}" />
    </svg>
    <div>
      <h1>${headline}</h1>
      ${detail && html`<p>${detail}</p>`}
      <p class="facts dim">
        ${commit && html`<span>Commit ${shortCommit(commit)} on <code>${deployment.branch}</code></span>`}
        ${syncedAt && html`<span>Last sync ${timeOf(syncedAt)}</span>`}
        ${deployment.mode === 'observe' && html`<span>Observe mode: nothing is written to Azure</span>`}
      </p>
    </div>
    ${scope === 'overview' && resources.length > 0 && html`<div class="tally">${bar(resources)}${badgesFor(resources)}</div>`}
  </section>`;
}

/** One failure in a thousand must still be seen, so no share is thinner than a hundredth. */
function bar(resources: readonly PageResource[]): Markup {
  const shares = tally(resources).map(({ tone, count }) => ({
    tone,
    width: Math.max(count, resources.length / 100),
  }));
  const startOf = (position: number) => shares.slice(0, position).reduce((sum, { width }) => sum + width, 0);
  return html`<svg
    class="bar"
    viewBox="0 0 ${startOf(shares.length)} 1"
    preserveAspectRatio="none"
    aria-hidden="true"
  >
    ${shares.map(({ tone, width }, position) => html`<rect class="${tone}" x="${startOf(position)}" width="${width}" height="1" />`)}
  </svg>`;
}
