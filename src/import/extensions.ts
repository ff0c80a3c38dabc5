import { isAtOrBelow, parseId, sameId, scopeOf } from '../core/id.ts';
import { asList, asText, valueAt } from '../core/json/value.ts';
import type { Catalog } from '../core/resource-type.ts';
import type { Live } from '../manifest/export/live.ts';
import { flat, liveIn, type Otherwise, type Reader } from './reader.ts';

/** A group's list of these takes in those on all that it holds, and those that it inherits. */
const GOVERNING = ['RoleAssignment', 'ManagementLock', 'PolicyAssignment'];

/** A storage account's logs are set on its services, which no index lists. */
const storageServicesOf = (id: string) =>
  sameId(parseId(id)?.type ?? '', 'Microsoft.Storage/storageAccounts')
    ? ['blob', 'file', 'queue', 'table'].map((service) => `${id}/${service}Services/default`)
    : [];

/** What hangs on a group or on anything in it. `tracked` are the resources in its index. Their lists give whole bodies. */
export function extensionsIn(
  catalog: Catalog,
  reader: Reader,
  group: string,
  tracked: readonly string[],
  mayNotExist: Otherwise,
): Promise<Live[]> {
  async function listedAt(scope: string, kind: string, otherwise?: Otherwise): Promise<Live[]> {
    const type = catalog.typeOf({ kind });
    const items = (await reader.list(`${scope}/providers/${type.type}`, type, otherwise)) ?? [];
    return items.flatMap((body) => {
      const on = scopeOf(asText(body.id)) ?? '';
      const collection = `${scope}${on.slice(scope.length)}/providers/${type.type}`;
      return isAtOrBelow(on, scope) ? liveIn(collection, type, body) : [];
    });
  }

  /** A role that can be assigned elsewhere too is not this group's to own. */
  async function customRoles(): Promise<Live[]> {
    const type = catalog.typeOf({ kind: 'RoleDefinition' });
    const collection = `${group}/providers/${type.type}`;
    const roles = (await reader.list(collection, type, {}, "type eq 'CustomRole'")) ?? [];
    return roles
      .filter((role) =>
        sameId(asList(valueAt(role, 'properties.assignableScopes')).map(asText).join(), group),
      )
      .map((role) => liveIn(collection, type, role));
  }

  return flat([
    customRoles(),
    ...GOVERNING.map((kind) => listedAt(group, kind)),
    ...[...tracked, ...tracked.flatMap(storageServicesOf)].map((id) =>
      listedAt(id, 'DiagnosticSetting', mayNotExist),
    ),
  ]);
}
