import type { Report } from '../diagnostics/report.ts';
import type { Context, Draft, LateDraft, Manifest, Selection, Translation } from '../dialects/dialect.ts';
import type { Settings } from '../settings.ts';
import { child, entriesOf, nodesIn, textIn, type Text } from '../source/node.ts';
import type { Doubt } from './doubt.ts';
import { withDerivedName } from './roles.ts';
import { sizeGuard } from './size.ts';

/** What a dialect may consult besides the manifests. */
export type Surroundings = Pick<Context, 'catalog' | 'previousValues' | 'companion'>;

export interface Translated {
  readonly drafts: readonly Draft[];
  readonly late: readonly LateDraft[];
}

const isDraft = (translation: Translation): translation is Draft => typeof translation !== 'function';

const nameIn = ({ root }: Manifest) => textIn(child(root, 'metadata', 'name'));
const labelsIn = ({ root }: Manifest) =>
  entriesOf(child(root, 'metadata', 'labels')).map(([key, node]) => `${key}=${textIn(node)}`);
const namespaceIn = ({ root, dialect, apiVersion }: Manifest) =>
  dialect.isNamespaced?.(apiVersion) ? textIn(child(root, 'metadata', 'namespace')) || 'default' : '';

/** Its name, external name, namespace or labels may be anything. */
const isUnidentified = ({ root, isFlawed }: Manifest) =>
  isFlawed === true && [...nodesIn(child(root, 'metadata'))].some(({ type }) => type === 'broken');

/** Finds manifests by name or labels: in the asker's namespace, or else among those that have none. */
function selector(manifests: readonly Manifest[]): Context['select'] {
  let index: Map<string, Set<Manifest>> | undefined;
  const keyOf = (kind: string, namespace: string, term: string) => [kind, namespace, term].join('\n');

  function build() {
    const built = new Map<string, Set<Manifest>>();
    for (const manifest of manifests) {
      for (const term of ['', `/${nameIn(manifest)}`, ...labelsIn(manifest)]) {
        const key = keyOf(manifest.reader.declares ?? '', namespaceIn(manifest), term);
        built.set(key, (built.get(key) ?? new Set<Manifest>()).add(manifest));
      }
    }
    return built;
  }

  function search(kind: string, selection: Selection, namespace: string): Manifest[] {
    const terms =
      'name' in selection
        ? [`/${selection.name}`]
        : ['', ...selection.labels.map((label) => label.join('='))];
    const sets = terms.map(
      (term) => (index ??= build()).get(keyOf(kind, namespace, term)) ?? new Set<Manifest>(),
    );
    const [smallest = []] = sets.sort((a, b) => a.size - b.size);
    return [...smallest].filter((manifest) => sets.every((set) => set.has(manifest)));
  }

  return (kind, selection, from) => {
    const near = search(kind, selection, selection.namespace ?? namespaceIn(from));
    const found = near.length > 0 ? near : search(kind, selection, '');
    const kin = found.filter(({ dialect }) => dialect === from.dialect);
    return kin.length > 0 ? kin : found;
  };
}

/** Has each manifest's dialect translate it. */
export function translateAll(
  manifests: readonly Manifest[],
  { defaults }: Settings,
  surroundings: Surroundings,
  doubt: Doubt,
  report: Report,
): Translated {
  if (manifests.some(isUnidentified)) doubt.addAll();

  const counted = sizeGuard(defaults);
  const results = new Map<Manifest, readonly Translation[] | 'begun'>();
  const claims = new Map<string, Text>();
  const context: Context = {
    report,
    defaults,
    ...surroundings,
    manifests,
    select: selector(manifests),
    idOf: (manifest) => translationOf(manifest).find(isDraft)?.id,
    isInDoubt: (word) => doubt.covers(word),
    claim(what, claimant) {
      const first = claims.get(what) ?? claimant;
      claims.set(what, first);
      return first.text === claimant.text ? undefined : first;
    },
  };

  // On demand, because one manifest's id may be made of another's.
  function translationOf(manifest: Manifest): readonly Translation[] {
    const known = results.get(manifest);
    if (known === 'begun') {
      report.error(
        'cycle',
        manifest.root.place,
        'The references of this manifest lead back to it. Remove one of them.',
      );
      return [];
    }
    if (known) return known;
    results.set(manifest, 'begun');
    const errorsBefore = report.errorCount;
    const plain = manifest.reader
      .translate(manifest, context)
      .map((each) => (isDraft(each) ? withDerivedName(each) : each));
    plain.filter(isDraft).forEach(counted);
    const isFlawed = manifest.isFlawed === true || report.errorCount > errorsBefore;
    const translations = plain.map((each) =>
      isFlawed && isDraft(each)
        ? { ...each, isFlawed, ...(isUnidentified(manifest) && { id: undefined, scope: undefined }) }
        : each,
    );
    if (translations.some((each) => isDraft(each) && each.id === undefined && !each.scope))
      doubt.addManifest(manifest);
    results.set(manifest, translations);
    return translations;
  }

  // One without a name could be what any reference means, so that has to be known first.
  manifests.filter((manifest) => nameIn(manifest) === '').forEach(translationOf);
  const all = manifests.flatMap(translationOf);
  return { drafts: all.filter(isDraft), late: all.filter((each) => typeof each === 'function') };
}
