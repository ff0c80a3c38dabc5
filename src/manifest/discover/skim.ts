import { posix } from 'node:path';
import { sameText } from '../../core/json/value.ts';
import type { SourceFile } from '../source/place.ts';
import { suggestsOurs, type DialectIndex } from './recognise.ts';

export const KUSTOMIZE_GROUP = 'kustomize.config.k8s.io/';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const isKustomizationFile = (name: string): boolean =>
  KUSTOMIZATION_FILES.some((each) => sameText(each, posix.basename(name)));

/** The first word of a value, or the mark that starts an alias, an anchor, a tag, a block scalar or a comment. */
const VALUE = String.raw`\s{0,200}(?:([*&!|>#])|["'\u201C]?([\\\w$][\\\w./-]{0,99}))`;

/** Every repeat has a bound, so that no text takes long. */
const ENTRY = String.raw`(\w[\w .-]{0,23})["']?[ \t]{0,80}:(?=${VALUE})`;
const ANY_ENTRY = new RegExp(String.raw`\b${ENTRY}`, 'g');
const TOP_ENTRY = new RegExp(String.raw`^["']?${ENTRY}`, 'gm');

/** With its own kind at the margin, a document cannot be a list of manifests, and what is indented is only data. */
const SINGLE_OBJECT = /^kind: +(?!\w*List\b)\w/m;

function* documentsIn(text: string): Generator<string> {
  let start = 0;
  for (const { index } of text.matchAll(/^(---|\.\.\.)(?=\s)/gm)) {
    yield text.slice(start, index);
    start = index;
  }
  yield text.slice(start);
}

/**
 * Whether any key passes a test, with the first word of its value where that is plain to see.
 * One pass over the text, which builds nothing: parsing takes a hundred times the text's size in memory.
 */
function hasEntry(text: string, test: (key: string, value: string | undefined) => boolean): boolean {
  for (const document of documentsIn(text)) {
    const entries = document.matchAll(SINGLE_OBJECT.test(document) ? TOP_ENTRY : ANY_ENTRY);
    for (const [, key = '', mark, word = ''] of entries)
      if (test(key, mark === undefined && !word.includes('\\') ? word : undefined)) return true;
  }
  return false;
}

/** If not, parsing would find no manifest and no near miss. */
export const mayHoldManifest = (ours: DialectIndex, text: string): boolean =>
  hasEntry(text, (key, value) =>
    value === undefined ? key === 'kind' || key === 'apiVersion' : suggestsOurs(ours, key, value),
  ) ||
  [...documentsIn(text)].some(
    (each) => each.includes(' owner:') && SINGLE_OBJECT.test(each) && !/^apiVersion:/m.test(each),
  );

export const mayHoldKind = (text: string, kind: string): boolean =>
  text.includes(kind) && hasEntry(text, (key, value) => key === 'kind' && value === kind);

export const mayHoldKustomization = ({ name, text }: SourceFile): boolean =>
  isKustomizationFile(name) ||
  (text.includes(KUSTOMIZE_GROUP) && hasEntry(text, (_key, value = '') => value.startsWith(KUSTOMIZE_GROUP)));
