import { own, textAt, withValue, type JsonObject } from '../../core/json/value.ts';
import type { Live } from './live.ts';

/** Where a live replica names its source, and where a create does. */
const SOURCES: Readonly<Record<string, readonly [read: string, written: string]>> = {
  PostgreSQLFlexibleServer: ['properties.sourceServerResourceId', 'properties.sourceServerResourceId'],
  PostgreSQLServer: ['properties.masterServerId', 'properties.sourceServerId'],
};

/** Azure does not say how a server was made. Without this, a replica would come back as an empty server. */
export function asReplica({ kind, body }: Live, tidied: JsonObject): JsonObject {
  const [read, written] = own(SOURCES, kind) ?? [];
  const isReplica = /replica$/i.test(textAt(body, 'properties.replicationRole'));
  if (!read || !written || !isReplica || textAt(body, read) === '') return tidied;
  return withValue(withValue(tidied, 'properties.createMode', 'Replica'), written, textAt(body, read));
}
