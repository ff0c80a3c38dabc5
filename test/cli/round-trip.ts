import { exportResources } from '../../src/import/index.ts';
import { loadDesiredState, ZERO_SUBSCRIPTION } from '../../src/manifest/index.ts';
import { discover } from '../../src/import/discover.ts';
import { planAll } from '../../src/planning/index.ts';
import { catalog } from '../support/catalog.ts';
import { idOf } from '../support/manifests.ts';
import { treeOf } from '../support/tree.ts';
import { createWorld } from '../support/world.ts';

/** Imports a subscription, loads what was written and plans it. `problems` is empty if all that went well. */
export async function roundTrip({ arm, availability }, subscription = ZERO_SUBSCRIPTION) {
  const { found, skipped, unread } = await discover(catalog, arm, { subscription, groups: [] });
  const { secrets, omissions, ...exported } = exportResources(found);
  const files = Object.fromEntries(exported.files);
  const { resources, diagnostics } = await loadDesiredState(treeOf(files), { path: '.' });
  const errors = diagnostics.filter(({ severity, code }) => severity === 'error' || code === 'read-only');
  const planned =
    errors.length > 0
      ? []
      : (await planAll({ arm, availability }, { catalog, resources, lastApplied: new Map() })).changes;
  const changes = planned.map(({ change }) => change).filter(({ action }) => action !== 'none');
  return {
    files,
    secrets,
    ids: resources.map(({ id }) => id.toLowerCase()),
    skipped: [...skipped, ...omissions],
    warnings: diagnostics.filter(({ severity }) => severity === 'warning'),
    problems: [
      ...unread,
      ...errors.map(({ file, path, message }) => `${file} ${path}: ${message}`),
      ...changes.map(({ id, action, fields, reason }) => ({ id, action, fields, reason })),
    ],
  };
}

/** Creates what was imported in an empty Azure, and imports that. */
export async function recreated({ files, secrets }) {
  const world = createWorld();
  for (const secret of secrets) world.azure.secrets.set(secret, 'Kept-in-the-vault-1');
  await world.converge(files);
  return { world, ...(await roundTrip(world.context)) };
}

/** A resource as an import reads it. */
export const live = (kind, name, body) => ({
  id: idOf(kind, name),
  kind,
  resourceType: catalog.typeOf({ kind }),
  body,
});
