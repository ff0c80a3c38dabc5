import type { People } from '../status/events.ts';
import type { Commit, Field, ResourceStatus, Status } from '../status/model.ts';

export interface PageResource extends ResourceStatus {
  readonly dependsOn: readonly string[];
}

export interface PageEvent extends Partial<People> {
  readonly time: string;
  readonly event: string;
  readonly id: string | null;
  readonly kind: string | null;
  readonly commit: Commit | null;
  readonly pull: number | null;
  readonly by: string | null;
  readonly detail: string | null;
  readonly fields: readonly Field[];
}

/** All that a page shows. What a reader may not see is left out of this, rather than hidden by the markup. */
export interface Page extends Status {
  readonly scope: 'overview' | 'commit';
  /** It holds only what Git itself shows. */
  readonly isPublic?: boolean;
  readonly deployment: { readonly name: string; readonly branch: string; readonly mode: 'apply' | 'observe' };
  readonly resources: readonly PageResource[];
  /** Changes made in Azure that have lately been undone. */
  readonly corrections?: readonly PageEvent[];
  /** The newest first. `cursor` leads to older ones. */
  readonly history: { readonly events: readonly PageEvent[]; readonly cursor: string | null };
}
