import type { CatalogType, LoadedCatalog } from '../../catalog/index.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Path } from '../../core/json/path.ts';
import type { Lifecycle, Resource } from '../../core/resource.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Defaults } from '../settings.ts';
import type { Mapping, Node, Text } from '../source/node.ts';
import type { Place } from '../source/place.ts';

/** A document in a dialect and of a kind that we read, with its variables replaced. */
export interface Manifest {
  readonly dialect: Dialect;
  readonly reader: KindReader;
  readonly apiVersion: string;
  readonly root: Mapping;
  /** The file of the document that it comes of, such as a module's instance. Known once that is expanded. */
  readonly source?: string;
  /** A variable could not be replaced, so what seems to be missing may not be. */
  readonly isFlawed?: boolean;
}

/** Only what a manifest says. The rest has defaults. */
export type StatedLifecycle = Partial<Omit<Lifecycle, 'ignore'>> & { readonly ignore?: readonly Text[] };

/**
 * What a manifest says about one resource, under ARM's field names but not yet typed.
 * A dialect moves the author's own nodes into it, so every later problem points at the author's line.
 */
export interface Draft {
  readonly kind: CatalogType;
  /** Absent when a reported error leaves it unknown. The body is still checked. */
  readonly id: string | undefined;
  /** The kind's own, unless given. */
  readonly apiVersion?: string;
  /** In place of `id`, where that has to wait until the resource that it hangs on is known. */
  readonly scope?: { readonly node: Node; readonly idWith: (readId: ReadId) => string | undefined };
  /** `{ ref, field }`, where a live value names it. The last part of `id` then only stands in for that. */
  readonly nameFrom?: Node;
  /** What a `ref` may call it, where its name in Azure is derived. */
  readonly label?: string;
  /** That of its manifest. No dialect has to set it. */
  readonly source?: string;
  /** Of its name. */
  readonly place: Place;
  readonly body: Mapping;
  /** Sent only in a create. Every value that the dialect adds by itself belongs here. */
  readonly initial?: Mapping;
  readonly lifecycle: StatedLifecycle;
  /** Each `Kind/name`, or an id. */
  readonly dependsOn?: readonly Text[];
  readonly connectionSecret?: Text;
  readonly borrowedUnless?: Resource['borrowedUnless'];
  readonly approvalToCreate?: Resource['approvalToCreate'];
  /** Handed back in `Context.previousValues` when the next commit is read. Keys begin with the manifest's kind. */
  readonly previousValues?: JsonObject;
  /** Present when this is only a part of the resource. */
  readonly part?: Part;
  /** The manifest has errors, so that what seems to be missing may not be. */
  readonly isFlawed?: boolean;
}

/** The schema is of another API version than the manifest, or there is none. */
export const isAdvised = ({
  kind,
  apiVersion = kind.apiVersion,
}: Pick<Draft, 'kind' | 'apiVersion'>): boolean => apiVersion !== kind.apiVersion || kind.level === 'untyped';

export interface Part {
  /** Two parts with the same identity are one thing declared twice. */
  readonly identity: string;
  /** List entries that it reaches into without declaring them. */
  readonly anchors?: readonly { readonly path: Path; readonly place: Place }[];
}

/** Reads a literal id or a `ref`. Among several candidates, the one in the group with the id `group` wins. */
export type ReadId = (node: Node, group?: string) => Text | undefined;

/** A part may find its resource through a `ref`, and so has to wait until every whole resource is known. */
export type LateDraft = (readId: ReadId) => Draft | undefined;

export type Translation = Draft | LateDraft;

/** How one manifest names another, in the manner of Kubernetes. */
export type Selection = { readonly namespace?: string } & (
  { readonly name: string } | { readonly labels: readonly (readonly [string, string])[] }
);

/** A Kubernetes document that declares nothing in Azure, but bears on a manifest that does. */
export interface Companion {
  /** Its API group, unless that is Kubernetes' own. */
  readonly group?: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The dotted path at which it has that name. `metadata.name`, unless given. */
  readonly nameAt?: string;
}

export interface Context {
  readonly catalog: LoadedCatalog;
  readonly report: Report;
  readonly defaults: Defaults;
  /** Those of the drafts of the commit that this one replaces, if that is known. */
  readonly previousValues: JsonObject;
  /** With their variables replaced. This and `select` answer the same question with the same list. */
  readonly manifestsOf: (dialect: Dialect) => readonly Manifest[];
  /** The manifests that declare a resource of this catalog kind, as seen from `from`. */
  readonly select: (kind: string, selection: Selection, from: Manifest) => readonly Manifest[];
  /** The id of the resource that a manifest declares. Nothing if that manifest has errors of its own. */
  readonly idOf: (manifest: Manifest) => string | undefined;
  /** With its variables replaced. */
  readonly companion: (wanted: Companion) => Node | undefined;
  /** Whether something that could not be read mentions this word, so that its absence proves nothing. */
  readonly isInDoubt: (word: string) => boolean;
  /** For what can stand for one thing only. Returns the first claimant, if that is another. */
  readonly claim: (what: string, claimant: Text) => Text | undefined;
}

export interface KindReader {
  /** The catalog kind of its first draft, if other manifests can refer to that. */
  readonly declares?: string;
  readonly apiVersions: readonly string[];
  /** Any version of this form is read in the groups of `apiVersions`. In other groups, the name is another kind's. */
  readonly anyVersion?: RegExp;
  /** In place of its dialect's. */
  readonly marks?: readonly string[];
  readonly translate: (manifest: Manifest, context: Context) => readonly Translation[];
}

export interface Dialect {
  /** As messages call it. */
  readonly name: string;
  /** Whether a document of this API group is about Azure, and so must never be skipped in silence. */
  readonly owns: (apiVersion: string, kind: string) => boolean;
  readonly kinds: Readonly<Record<string, KindReader>>;
  /** For the kinds that a rule finds, beside those. */
  readonly readerFor?: (kind: string, apiVersion: string) => KindReader | undefined;
  /** A sentence on why that rule finds none. */
  readonly hintFor?: (kind: string, apiVersion: string) => string | undefined;
  /** Whether that rule finds this kind in any group. */
  readonly hasKind?: (kind: string) => boolean;
  /** Where other tools have kinds of the same names: keys of `spec`, one of which each of its manifests has. */
  readonly marks?: readonly string[];
  /** Kinds that only configure the other tool. */
  readonly skips?: readonly string[];
  /** Kinds that describe machines, which are skipped with a warning. */
  readonly machines?: readonly string[];
  /** Whether names resolve within `metadata.namespace`. */
  readonly isNamespaced?: (apiVersion: string) => boolean;
  /** Names of its fields that hold no secret, which a code frame may therefore show. */
  readonly fields?: readonly string[];
}
