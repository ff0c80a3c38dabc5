import type { JsonObject } from './json/value.ts';
import type { ShapeOf } from './schema/rules.ts';

export type Health = 'ready' | 'busy' | 'failed' | 'stopped';

/** Where a child shows in its parent's body. */
export interface Inline {
  /** The dotted path of the list. */
  readonly list: string;
  /** An entry holds the child's `properties` at its top, beside `name`. */
  readonly flat?: boolean;
  /**
   * `whole`: the parent is created with its declared children, so it never exists without them.
   * `name`: every write of the parent names them, because its other fields point at them.
   */
  readonly sentWithParent?: 'whole' | 'name';
}

/** Something to ask Azure before a value is written. */
export interface Question {
  readonly topic: string;
  readonly value: string;
  readonly location: string;
}

/** All that the engine knows about one ARM type. */
export interface ResourceType {
  readonly name: string;
  readonly type: string;
  readonly apiVersion: string;
  readonly shape: ShapeOf<'object'>;
  /** The parent's kind. */
  readonly parent?: string;
  readonly inline?: Inline;
  /** A child that is no part of how its parent serves others, so it can go while the parent is needed. */
  readonly standsAlone?: boolean;
  /** Planning needs the parent's live body: it may be stopped, or a rule reads it. */
  readonly readsParent?: boolean;
  /** PUT sends the whole merged body; PATCH only what differs. */
  readonly updateBy: 'PUT' | 'PATCH';
  /** A change of tags alone goes by PATCH, which touches nothing else. */
  readonly patchesTags?: boolean;
  /** Where Azure allows fewer than its usual 50. */
  readonly maxTags?: number;
  /** Orphaned by default, and never destroyed without approval. */
  readonly holdsData?: boolean;
  /** Values that a create needs and that have one sensible setting. */
  readonly implied?: JsonObject;
  /** For a setting that always exists: the body that is PUT instead of a DELETE, and how to tell that it was. */
  readonly reset?: { readonly body: JsonObject; readonly isDone: (live: JsonObject) => boolean };
  /** Names that Azure creates with the parent, and that belong to nobody. */
  readonly builtIn?: readonly string[];
  /** Where to list all that a delete would take along, if its child kinds do not cover it. */
  readonly contents?: { readonly path: string; readonly isBuiltIn?: (item: JsonObject) => boolean };
  /** GET answers 404 until the create has finished. */
  readonly hiddenWhileCreating?: boolean;
  /** How a client reaches it, for `connectionSecret`. */
  readonly connection?: {
    readonly needs: 'password' | 'kubeconfig';
    readonly details: (name: string, live: JsonObject) => JsonObject;
  };
  readonly health: (live: JsonObject) => Health;
  /** Read-only fields in which Azure lists what uses it. It cannot be deleted while they hold anything. */
  readonly usedBy?: readonly string[];
  /** Why it does not work although it matches, and the way out. */
  readonly defect?: (live: JsonObject) => string | undefined;
  /** What a create lacks, where an existing resource could do without. */
  readonly lacksToCreate?: (body: JsonObject) => string | undefined;
  /** For a setting that only takes effect when its parent restarts. */
  readonly restart?: {
    readonly isNeeded: (live: JsonObject) => boolean;
    readonly isPending: (live: JsonObject) => boolean;
  };
  /** By path, or `''` for the name: the topic on which to consult Azure, for a create and for an update. */
  readonly availability?: Readonly<
    Record<string, { readonly create: string; readonly update?: string; readonly isName?: boolean }>
  >;
  /** Last touches that Azure demands of a request. `live` is absent for a create. */
  readonly prepare?: (request: JsonObject, live: JsonObject | undefined) => JsonObject;
}
