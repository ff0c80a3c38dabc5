import { badgeOf, noteOn, toneOf, type Matter } from '../status/matters.ts';
import type { ResourceStatus } from '../status/model.ts';
import { describeProposal, isPolicy, sidesOf } from '../status/words.ts';
import { termsOf } from './filter.ts';
import { commitOf, firstOf, html, linked, section, stepOf, type Content, type Markup } from './markup.ts';
import { diffOf, namedWithGroup } from './subject.ts';
import { badge } from './tone.ts';

const IN_VIEW = 6;
const MEMBERS_IN_VIEW = 3;
/** What one approval covers is listed whole. */
const MOST_MEMBERS = 200;
const FIELDS_IN_VIEW = 6;

export const attentionSection = (matters: readonly Matter[]): Content =>
  mattersSection(
    'attention',
    'Needs attention',
    matters.filter(({ needsPerson }) => needsPerson),
  );

export function progressSection(matters: readonly Matter[]): Content {
  const open = matters.filter(({ needsPerson, topic }) => !needsPerson && topic !== 'orphaned');
  return mattersSection('progress', 'Still to be applied', open);
}

function mattersSection(id: string, title: string, matters: readonly Matter[]): Content {
  const cards = firstOf(matters.map(matterCard), IN_VIEW);
  return matters.length > 0 && section(id, title, false, cards);
}

/** What is to be decided is in view, unless it is long. */
function detailsOf(resource: ResourceStatus, needsPerson: boolean): Content {
  const [note, { fields, source, proposal }] = [noteOn(resource), resource];
  return [
    note && html`<p class="note">${note}</p>`,
    proposal && html`<p class="note">${linked(describeProposal(proposal), proposal.url)}</p>`,
    diffOf(fields, sidesOf(resource), needsPerson ? FIELDS_IN_VIEW : 0),
    source &&
      html`<p class="facts dim">
        <span>${linked(`${source.file}:${source.line}`, source.url)}</span>
        <span>last changed in ${commitOf(source.commit)}</span>
      </p>`,
  ];
}

function matterCard({ topic, members, needsPerson, title, subject, cause, takes, steps }: Matter): Markup {
  const [first] = members;
  const isAlone = members.length === 1;
  const isMixed = members.some(({ action }) => action !== first.action);
  const member = (resource: ResourceStatus) =>
    html`<div class="member" data-filter="${termsOf(resource)}">
      ${namedWithGroup(resource, isMixed ? resource.action : '')}${detailsOf(resource, needsPerson)}
    </div>`;
  const listed = topic === 'held' ? members : members.slice(0, MOST_MEMBERS);
  const name = isAlone && !isPolicy(first) ? namedWithGroup(first, title) : html`<b>${title} ${subject}</b>`;
  return html`<article class="card issue" data-filter="${isAlone && termsOf(first)}">
    <h3>${badge(toneOf(first), badgeOf(first))} ${name}</h3>
    ${cause && html`<p>${cause}</p>`} ${takes && html`<p class="takes">${takes}</p>`}
    ${isAlone ? detailsOf(first, needsPerson) : firstOf(listed.map(member), MEMBERS_IN_VIEW)}
    ${listed.length < members.length && html`<p class="dim">Only the first ${listed.length} are listed here.</p>`}
    ${
      steps.length > 0 &&
      html`<ul class="steps">
        ${steps.map((step) => html`<li>${stepOf(step)}</li>`)}
      </ul>`
    }
  </article>`;
}
