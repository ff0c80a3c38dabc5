import { atCommit } from '../../core/commit.ts';
import type { Problem } from '../status/model.ts';
import { firstOf, html, linked, section, type Content, type Markup } from './markup.ts';
import { badge } from './tone.ts';

const IN_VIEW = 5;

export const diagnosticsSection = (id: string, title: string, diagnostics: readonly Problem[]): Content =>
  diagnostics.length > 0 &&
  section(id, title, diagnostics.length, firstOf(diagnostics.map(diagnosticCard), IN_VIEW));

function diagnosticCard({ severity, code, message, file, line, column, commit, url }: Problem): Markup {
  return html`<article class="card issue">
    <h3>
      ${badge(severity === 'error' ? 'bad' : 'warn', severity)}
      <span class="name"
        ><b>${file && linked(`${file}:${line}:${column}${atCommit(commit)}`, url)}</b>
        <span class="dim">${code}</span></span
      >
    </h3>
    <p>${message}</p>
  </article>`;
}
