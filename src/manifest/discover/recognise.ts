import { distance } from 'fastest-levenshtein';
import { own } from '../../core/json/value.ts';
import type { Fault } from '../diagnostics/report.ts';
import { quote } from '../diagnostics/secrecy.ts';
import { closest, didYouMean } from '../diagnostics/suggest.ts';
import type { Dialect, KindReader, Manifest } from '../dialects/dialect.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { child, entriesOf, textIn, type Mapping } from '../source/node.ts';

export type Recognition =
  | { readonly is: 'ours'; readonly manifest: Manifest }
  | { readonly is: 'foreign'; readonly reason: string; readonly isMachine?: boolean }
  | { readonly is: 'faulty'; readonly fault: Fault };

export interface DialectIndex {
  readonly dialects: readonly Dialect[];
  /** In lower case, each with the keys of which a manifest of that kind has at least one. */
  readonly kinds: ReadonlyMap<string, readonly string[]>;
  /** Those that are ours whatever the kind. Cluster API's is every cloud's. */
  readonly versions: readonly string[];
}

const ENVELOPE = ['metadata', 'spec'];

export function indexDialects(dialects: readonly Dialect[]): DialectIndex {
  const readers = dialects.flatMap(({ kinds }) => Object.entries(kinds));
  const versions = new Set(readers.flatMap(([, { apiVersions }]) => apiVersions));
  const kinds = new Map<string, readonly string[]>();
  for (const { kinds: listed, marks = ENVELOPE } of dialects)
    for (const [kind, reader] of Object.entries(listed))
      kinds.set(kind.toLowerCase(), [...(kinds.get(kind.toLowerCase()) ?? []), ...(reader.marks ?? marks)]);
  return {
    dialects,
    kinds,
    versions: [...versions].filter((version) => dialects.some(({ owns }) => owns(version, ''))),
  };
}

const SLIPS = 2;
/** More is no version and no kind, and would be slow to match. */
const LONGEST_WORD = 320;
const SHORTEST_VERSION = 'trueup'.length;

/** A kind's name alone proves nothing, since other tools have a Vault or a StorageAccount too. */
const marksOf = ({ kinds }: DialectIndex, kind: string) =>
  kinds.get(kind.replace(/@.*/s, '').toLowerCase()) ?? (/^Microsoft\.\w+\/\w/i.test(kind) ? ENVELOPE : []);

export const isOurKind = (ours: DialectIndex, kind: string): boolean => marksOf(ours, kind).length > 0;

export const ownerOf = ({ dialects }: DialectIndex, apiVersion: string, kind: string): Dialect | undefined =>
  dialects.find(({ owns }) => owns(apiVersion, kind));

const groupIn = (apiVersion: string) => apiVersion.replace(/\/.*/s, '');

const inNearGroup = ({ apiVersions }: KindReader, apiVersion: string) =>
  apiVersions.find((known) => distance(groupIn(known), groupIn(apiVersion).toLowerCase()) <= SLIPS);

function reads({ apiVersions, anyVersion }: KindReader, apiVersion: string): boolean {
  const group = groupIn(apiVersion);
  if (!anyVersion) return apiVersions.includes(apiVersion);
  return apiVersions.map(groupIn).includes(group) && anyVersion.test(apiVersion.slice(group.length + 1));
}

function intendedVersion(ours: DialectIndex, apiVersion: string, kind: string): string | undefined {
  const written = apiVersion.toLowerCase();
  if (/^\W*true-?up\b[^/]*(\/v?\d[^/]*)?$/.test(written)) return NATIVE_API_VERSION;
  const ofKind = ours.dialects.flatMap(({ kinds }) => own(kinds, kind) ?? []);
  return (
    ours.versions.find((known) => distance(written, known) <= SLIPS) ??
    ofKind.map((reader) => inNearGroup(reader, written)).find((known) => known?.includes('.'))
  );
}

const isOurVersion = (ours: DialectIndex, apiVersion: string, kind: string) =>
  ownerOf(ours, apiVersion, kind) !== undefined || intendedVersion(ours, apiVersion, kind) !== undefined;

const valuesOf = (key: string, text: string) =>
  Array.from(
    text.matchAll(new RegExp(`${key}["']?[\\s:=]*["'\u201C]?([\\w./-]+)`, 'gi')),
    ([, value = '']) => value,
  );

/** For text that does not parse: whether any of it was meant for us. */
export function showsSignOfOurs(ours: DialectIndex, text: string): boolean {
  const [versions, kinds] = [valuesOf('apiVersion', text), valuesOf('\\bkind', text)];
  const azureKind = kinds.find((kind) => kind.startsWith('Azure')) ?? '';
  if (text.includes(NATIVE_API_VERSION) || versions.some((version) => isOurVersion(ours, version, azureKind)))
    return true;
  const marks = new Set(kinds.flatMap((kind) => marksOf(ours, kind)));
  const isMarked = [...marks].some((mark) => new RegExp(`\\b${mark}\\b`).test(text));
  return isMarked && !versions.some((version) => version.includes('/'));
}

const resembles = (key: string, wanted: string) => closest(key, [wanted]) !== undefined;

/** Every document that `recognise` does not call foreign has an entry that passes this, or an owner and no apiVersion. */
export function suggestsOurs(ours: DialectIndex, key: string, value: string): boolean {
  if (isOurKind(ours, value)) return resembles(key, 'kind');
  if (value.length < SHORTEST_VERSION || /^\d+\W/.test(value)) return false;
  if (value.includes('/') && ours.versions.includes(value)) return true;
  return key.length >= SHORTEST_VERSION && resembles(key, 'apiVersion') && isOurVersion(ours, value, 'Azure');
}

const faulty = (fault: Fault): Recognition => ({ is: 'faulty', fault });

export function recognise(ours: DialectIndex, root: Mapping): Recognition {
  const wordAt = (key: string) => textIn(child(root, key)).slice(0, LONGEST_WORD);
  const [apiVersion, kind] = [wordAt('apiVersion'), wordAt('kind')];
  const dialect = ownerOf(ours, apiVersion, kind);
  if (dialect) return recogniseKind(root, dialect, apiVersion, kind);
  const fault = nearMiss(ours, root, apiVersion);
  if (fault) return faulty(fault);
  return {
    is: 'foreign',
    reason: kind && apiVersion ? `${kind} of ${apiVersion} is no Azure resource` : 'not a manifest',
  };
}

function recogniseKind(root: Mapping, dialect: Dialect, apiVersion: string, kind: string): Recognition {
  const at = (key: string) => (child(root, key) ?? root).place;
  const listed = own(dialect.kinds, kind);
  const reader =
    listed && reads(listed, apiVersion) ? listed : (dialect.readerFor?.(kind, apiVersion) ?? listed);
  if (reader && reads(reader, apiVersion))
    return { is: 'ours', manifest: { dialect, reader, apiVersion, root } };
  if (reader && (!reader.anyVersion || inNearGroup(reader, apiVersion))) {
    const message = `${kind} is not read under this apiVersion. Did you mean ${reader.apiVersions.join(' or ')}?`;
    return faulty({ code: 'near-miss', place: at('apiVersion'), message });
  }
  if (dialect.skips?.includes(kind))
    return { is: 'foreign', reason: `${kind} only configures ${dialect.name}` };
  if (dialect.machines?.includes(kind))
    return { is: 'foreign', reason: `${kind} describes machines`, isMachine: true };
  if (kind === '') {
    const misspelt = entriesOf(root).find(([key]) => key !== 'kind' && closest(key, ['kind']));
    const message = `This manifest has no kind. ${misspelt ? 'Did you mean kind?' : 'Add one.'}`;
    return faulty({ code: 'near-miss', place: misspelt?.[1].place ?? at('kind'), message });
  }

  const hint =
    dialect.hintFor?.(kind, apiVersion) ??
    (reader
      ? ` A ${kind} of ${groupIn(reader.apiVersions[0] ?? '')} is read.`
      : didYouMean(kind.replace(/@.*/s, ''), Object.keys(dialect.kinds)));
  if (dialect.owns(NATIVE_API_VERSION, kind)) {
    const wayOut = ` Write a short kind such as Subnet, or an ARM type such as Microsoft.ServiceBus/namespaces@2024-01-01.`;
    const message = `${quote(kind)} is no kind of trueup.${hint || wayOut}`;
    return faulty({ code: 'unknown-kind', place: at('kind'), message });
  }
  const message = `${quote(kind)} is an unsupported Azure kind of ${dialect.name}.${hint} Write the resource as a ${NATIVE_API_VERSION} manifest, or move it to a file listed under exclude in trueup.yaml.`;
  return faulty({ code: 'unsupported-kind', place: at('kind'), message });
}

/** A typo must never look like a removal. */
function nearMiss(ours: DialectIndex, root: Mapping, apiVersion: string): Fault | undefined {
  const miss = ({ place }: { place: Fault['place'] }, message: string): Fault => ({
    code: 'near-miss',
    place,
    message,
  });
  const resembling = (wanted: string) =>
    entriesOf(root).find(([key]) => closest(key.split(':')[0] ?? '', [wanted]));
  const kind = textIn(resembling('kind')?.[1]);
  const written = child(root, 'apiVersion');
  const looksOurs = marksOf(ours, kind).some((mark) => resembling(mark) ?? child(root, 'spec', mark));

  if (written) {
    // Others have a Route or a Subnet too, but always in a group with a dot in it.
    const isOursByKind = looksOurs && !/\.[a-z].*\//i.test(apiVersion);
    const intended =
      intendedVersion(ours, apiVersion, kind) ?? (isOursByKind ? NATIVE_API_VERSION : undefined);
    return intended === undefined
      ? undefined
      : miss(written, `This apiVersion is not known. Did you mean ${intended}?`);
  }
  const misspelt =
    resembling('apiVersion') ?? entriesOf(root).find(([, node]) => ours.versions.includes(textIn(node)));
  if (
    misspelt &&
    misspelt[0] !== 'apiVersion' &&
    (looksOurs || isOurVersion(ours, textIn(misspelt[1]), kind))
  )
    return miss(
      misspelt[1],
      'This manifest has no apiVersion. Did you mean apiVersion, with a space after its colon?',
    );
  // The operator's kinds have everyday names, and finding one reads every schema, so the owner is asked for first.
  const isOwned =
    child(root, 'metadata', 'name') && ['name', 'armId'].some((key) => child(root, 'spec', 'owner', key));
  if (isOwned && ours.dialects.some(({ hasKind }) => hasKind?.(kind)))
    return miss(root, 'This manifest has no apiVersion. Add that of Azure Service Operator.');
  return looksOurs
    ? miss(root, `This ${kind} has no apiVersion. Add apiVersion: ${NATIVE_API_VERSION}.`)
    : undefined;
}
