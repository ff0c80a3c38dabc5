import { distance } from 'fastest-levenshtein';
import { own } from '../../core/json/value.ts';
import type { Fault } from '../diagnostics/report.ts';
import { quote } from '../diagnostics/secrecy.ts';
import { closest, didYouMean, listOf } from '../diagnostics/suggest.ts';
import type { Dialect, KindReader, Manifest } from '../dialects/dialect.ts';
import { native, NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { DIALECTS } from '../dialects/registry.ts';
import { child, entriesOf, textIn, type Mapping } from '../source/node.ts';

export type Verdict =
  | { readonly is: 'ours'; readonly manifest: Manifest }
  | { readonly is: 'foreign'; readonly reason: string; readonly isMachine?: boolean }
  | { readonly is: 'faulty'; readonly fault: Fault };

const READERS = DIALECTS.flatMap(({ kinds }) => Object.entries(kinds));
const OUR_KINDS = new Set(READERS.map(([kind]) => kind.toLowerCase()));

const SLIPS = 2;

export const isOurKind = (kind: string): boolean => OUR_KINDS.has(kind.toLowerCase());

const ownerOf = (apiVersion: string, kind: string) => DIALECTS.find(({ owns }) => owns(apiVersion, kind));

/** Those that are ours whatever the kind. Cluster API's is every cloud's. */
const OUR_VERSIONS = [...new Set(READERS.flatMap(([, { apiVersions }]) => apiVersions))].filter((version) =>
  ownerOf(version, ''),
);

const groupIn = (apiVersion: string) => apiVersion.replace(/\/.*/s, '');

const inNearGroup = ({ apiVersions }: KindReader, apiVersion: string) =>
  apiVersions.find((known) => distance(groupIn(known), groupIn(apiVersion).toLowerCase()) <= SLIPS);

function reads({ apiVersions, anyVersion }: KindReader, apiVersion: string): boolean {
  const group = groupIn(apiVersion);
  if (!anyVersion) return apiVersions.includes(apiVersion);
  return apiVersions.map(groupIn).includes(group) && anyVersion.test(apiVersion.slice(group.length + 1));
}

function intendedVersion(apiVersion: string, kind: string): string | undefined {
  const written = apiVersion.toLowerCase();
  if (/^\W*true-?up\b[^/]*(\/v?\d[^/]*)?$/.test(written)) return NATIVE_API_VERSION;
  const ofKind = DIALECTS.flatMap(({ kinds }) => own(kinds, kind) ?? []);
  return (
    OUR_VERSIONS.find((known) => distance(written, known) <= SLIPS) ??
    ofKind.map((reader) => inNearGroup(reader, written)).find((known) => known?.includes('.'))
  );
}

const isOurVersion = (apiVersion: string, kind: string) =>
  ownerOf(apiVersion, kind) !== undefined || intendedVersion(apiVersion, kind) !== undefined;

const valuesOf = (key: string, text: string) =>
  Array.from(
    text.matchAll(new RegExp(`${key}["']?[\\s:=]*["'\u201C]?([\\w./-]+)`, 'gi')),
    ([, value = '']) => value,
  );

/** For text that does not parse: whether any of it was meant for us. */
export function showsSignOfOurs(text: string): boolean {
  const [versions, kinds] = [valuesOf('apiVersion', text), valuesOf('\\bkind', text)];
  const azureKind = kinds.find((kind) => kind.startsWith('Azure')) ?? '';
  if (text.includes(NATIVE_API_VERSION) || versions.some((version) => isOurVersion(version, azureKind)))
    return true;
  return kinds.some(isOurKind) && !versions.some((version) => version.includes('/'));
}

const faulty = (fault: Fault): Verdict => ({ is: 'faulty', fault });

export function recognise(root: Mapping): Verdict {
  const [apiVersion, kind] = [textIn(child(root, 'apiVersion')), textIn(child(root, 'kind'))];
  const dialect = ownerOf(apiVersion, kind);
  if (dialect) return recogniseKind(root, dialect, apiVersion, kind);
  const fault = nearMiss(root, apiVersion);
  if (fault) return faulty(fault);
  return {
    is: 'foreign',
    reason: kind && apiVersion ? `${kind} of ${apiVersion} is no Azure resource` : 'not a manifest',
  };
}

function recogniseKind(root: Mapping, dialect: Dialect, apiVersion: string, kind: string): Verdict {
  const at = (key: string) => (child(root, key) ?? root).place;
  const reader = own(dialect.kinds, kind);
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

  const hint = reader ? '' : didYouMean(kind, Object.keys(dialect.kinds));
  if (dialect === native) {
    const message = `${quote(kind)} is no kind of trueup.${hint || ` The kinds are ${listOf(Object.keys(dialect.kinds))}.`}`;
    return faulty({ code: 'unknown-kind', place: at('kind'), message });
  }
  const message = `${quote(kind)} is an unsupported Azure kind of ${dialect.name}.${hint} Write the resource as a ${NATIVE_API_VERSION} manifest, or move it to a file listed under exclude in trueup.yaml.`;
  return faulty({ code: 'unsupported-kind', place: at('kind'), message });
}

/** A typo must never look like a removal. */
function nearMiss(root: Mapping, apiVersion: string): Fault | undefined {
  const miss = ({ place }: { place: Fault['place'] }, message: string): Fault => ({
    code: 'near-miss',
    place,
    message,
  });
  const resembling = (wanted: string) =>
    entriesOf(root).find(([key]) => closest(key.split(':')[0] ?? '', [wanted]));
  const kind = textIn(resembling('kind')?.[1]);
  const written = child(root, 'apiVersion');

  if (written) {
    // Others have a Route or a Subnet too, but always in a group with a dot in it.
    const isOursByKind = isOurKind(kind) && !/\.[a-z].*\//i.test(apiVersion);
    const intended = intendedVersion(apiVersion, kind) ?? (isOursByKind ? NATIVE_API_VERSION : undefined);
    return intended === undefined
      ? undefined
      : miss(written, `This apiVersion is not known. Did you mean ${intended}?`);
  }
  const misspelt =
    resembling('apiVersion') ?? entriesOf(root).find(([, node]) => OUR_VERSIONS.includes(textIn(node)));
  if (
    misspelt &&
    misspelt[0] !== 'apiVersion' &&
    (isOurKind(kind) || isOurVersion(textIn(misspelt[1]), kind))
  )
    return miss(
      misspelt[1],
      'This manifest has no apiVersion. Did you mean apiVersion, with a space after its colon?',
    );
  return isOurKind(kind)
    ? miss(root, `This ${kind} has no apiVersion. Add apiVersion: ${NATIVE_API_VERSION}.`)
    : undefined;
}
