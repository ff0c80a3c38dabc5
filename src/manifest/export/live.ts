import type { JsonObject } from '../../core/json/value.ts';
import type { ResourceType } from '../../core/resource-type.ts';

/** A resource as Azure has it. */
export interface Live {
  readonly id: string;
  readonly kind: string;
  readonly resourceType: ResourceType;
  readonly body: JsonObject;
  /** The parent's body, for a child. */
  readonly parent?: JsonObject;
  /** What its manifest must say, for a plan to leave it alone. */
  readonly lifecycle?: JsonObject;
}

/** A resource, or one field of it, that is in no manifest. */
export interface Omission {
  readonly id: string;
  readonly reason: string;
}
