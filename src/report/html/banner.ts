import type { Headline } from '../status/headline.ts';
import type { Tone } from '../status/model.ts';
import { commitOf, html, stepOf, timeOf, type Markup } from './markup.ts';
import type { Page, PageResource } from './page.ts';
import { badgesFor, tally } from './tone.ts';

const SIGNS: Readonly<Record<Tone, string>> = {
  good: 'M7 12.5l3.5 3.5L17 9',
  bad: 'M8.5 8.5l7 7m0-7l-7 7',
  warn: 'M12 7v6m0 4v.01',
  busy: 'M12 7v5l3 2.5',
  idle: 'M8 12h8',
};

export function bannerCard(
  page: Page,
  [{ tone, text, detail }, ...others]: readonly [Headline, ...Headline[]],
): Markup {
  const { tip, deployment, syncedAt, scope, resources } = page;
  const also = (other: Headline) =>
    html`<p class="also ${other.tone}"><b>${other.text}.</b> ${other.detail && stepOf(other.detail)}</p>`;
  return html`<section class="banner card ${tone}">
    <svg class="sign" viewBox="0 0 24 24" aria-hidden="true">
      <circle cx="12" cy="12" r="12" />
      <path d="${SIGNS[tone]}" />
    </svg>
    <div>
      <h1>${text}</h1>
      ${detail && html`<p>${stepOf(detail)}</p>`} ${others.map(also)}
      <p class="facts dim">
        ${tip && html`<span>${commitOf(tip)}</span> <span>On <code>${deployment.branch}</code></span>`}
        ${syncedAt && html`<span>Last full sync ${timeOf(syncedAt)}</span>`}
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
