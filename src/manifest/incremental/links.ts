import { ancestorsOf, containerOf, idKey } from '../../core/id.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Merged } from '../assemble/merge.ts';
import { secretsOf } from '../assemble/secrets.ts';
import type { Collection } from '../discover/collect.ts';
import { isKustomization } from '../discover/kustomize.ts';
import type { Tracker } from './tracker.ts';

export const keyOfId = (id: string): string => `id ${idKey(id)}`;
const keyOfChildren = (id: string) => `children ${idKey(id)}`;

/** Given by every file that may hold a document which is not ours. */
export const COMPANIONS = 'companions';

/** Only manifests are kept from one load to the next. `computing` are the files that compute a deletion policy. */
export function trackFiles({ skipped, foreign }: Collection, computing: readonly string[], tracker: Tracker) {
  for (const { file } of skipped) tracker.for(file).gives(COMPANIONS);
  for (const file of [...skipped.map((each) => each.file), ...computing]) tracker.for(file).alwaysRead();
  // It is held against every manifest.
  tracker.isIncomplete ||= foreign.some(isKustomization);
}

/** Notes what the last stages of `assemble`, and the checks, look up among the other resources. */
export function trackResources(catalog: Catalog, resources: readonly Merged[], tracker: Tracker): void {
  for (const resource of resources) {
    const { id, kind, source, mentions, lifecycle, connectionSecret } = resource;
    tracker.for(source).gives(keyOfId(id), id);

    // `link` puts it after the nearest resource in Git that holds it, or that holds what it mentions.
    for (const each of [id, ...mentions.map(({ text }) => text)]) {
      const chain = [each, ...ancestorsOf(each)];
      for (const link of each === id ? chain.slice(1) : chain) tracker.uses(keyOfId(link));
      tracker.relatesTo(idKey(chain.findLast((link) => /\/providers\//i.test(link)) ?? each));
    }
    // Extensions of one group or subscription are siblings too.
    if (kind.scopes.includes('resource')) tracker.relatesTo(idKey(`${kind.name} ${containerOf(id) ?? ''}`));
    for (const { text, isRead } of mentions) if (isRead) tracker.reads(keyOfId(text));

    if (kind.child?.inline) tracker.gives(keyOfChildren(containerOf(id) ?? ''));
    const sendsChildren = catalog.childrenOf(kind).some(({ child }) => child?.inline?.sentWithParent);
    if (sendsChildren || lifecycle.ignore?.length) tracker.reads(keyOfChildren(id));

    for (const { text } of [...secretsOf(resource), ...(connectionSecret ? [connectionSecret] : [])])
      tracker.shares(`secret ${text.toLowerCase()}`);
  }
}
