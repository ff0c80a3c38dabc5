import { withName } from './id.ts';
import { isObject, type Json, type JsonObject } from './json/value.ts';

/** Stands in a body for a Key Vault secret. The value joins the request only as it is sent. */
export type SecretRef = { readonly secret: string; readonly version?: string; readonly generate?: boolean };

/** Stands in a body, where a scalar or a list belongs, for a field of the live resource whose id is `ref`. */
export type Lookup = { readonly ref: string; readonly field: string };

const hasOnly = (value: JsonObject, keys: readonly string[]) =>
  Object.keys(value).every((key) => keys.includes(key));

export const isSecretRef = (value: Json | undefined): value is SecretRef =>
  isObject(value) && typeof value.secret === 'string' && hasOnly(value, ['secret', 'version', 'generate']);

export const isLookup = (value: Json | undefined): value is Lookup =>
  isObject(value) &&
  typeof value.ref === 'string' &&
  typeof value.field === 'string' &&
  hasOnly(value, ['ref', 'field']);

/** Marks a service's own data that only looks like one of those two, until the request is sent. */
export const AS_DATA = '$data';
export const asData = (value: JsonObject): JsonObject => ({ ...value, [AS_DATA]: true });

/** What becomes of a change made in Azure: it is undone, it stands, or it stands and is offered to Git. */
export const DRIFT_MODES = ['correct', 'report', 'propose'] as const;

export interface Lifecycle {
  readonly deletion: 'delete' | 'orphan';
  readonly drift: (typeof DRIFT_MODES)[number];
  /** Paths in the body that are set at creation and then left alone. */
  readonly ignore?: readonly string[];
  readonly replace?: boolean;
  readonly exclusive?: boolean;
  readonly observe?: boolean;
}

/** The part of a live body that Git lays claim to. */
export interface Declaration {
  /** ARM's wire JSON, less read-only fields and children that are resources of their own. */
  readonly body: JsonObject;
  /** Git holds only parts of the resource, so it is never created or deleted. */
  readonly partial?: boolean;
  /** Paths of list entries that a part merely reaches into: never added, never removed. */
  readonly anchors?: readonly string[];
}

export interface TypeRef {
  /** The type's short name, such as `Subnet`. */
  readonly kind: string;
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. */
  readonly type: string;
  readonly apiVersion: string;
}

/** What Git says about one ARM resource, whatever dialect it was written in. Plain JSON throughout. */
export interface Resource extends TypeRef, Declaration {
  /** Its identity in Git and in the state. Where it is in Azure too, unless it has a `name`. */
  readonly id: string;
  /** The live value that names it. The last part of its id only stands in for that. */
  readonly nameFrom?: Lookup;
  /** What it is called in Azure, where its id does not say. Planning finds it out. */
  readonly name?: string;
  /** Goes underneath `body` in a create, and is never compared. */
  readonly initial?: JsonObject;
  /** Ids of the resources in Git that must be in place first, spelt as those resources spell them. */
  readonly dependsOn: readonly string[];
  readonly lifecycle: Lifecycle;
  readonly connectionSecret?: string;
  /** Why making it needs approval, where a dialect adds it unasked. Completes "It needs approval because…". */
  readonly approvalToCreate?: string;
  /** While the resource `id` exists without this tag or ours, it is somebody else's, and so is this one. */
  readonly borrowedUnless?: { readonly id: string; readonly tag: string; readonly value: string };
}

/** Its id in Azure. */
export const addressOf = ({ id, name }: Pick<Resource, 'id' | 'name'>): string =>
  name === undefined ? id : withName(id, name);
