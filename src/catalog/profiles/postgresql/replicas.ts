import { idKey, nameOf, parentOf, sameId, topLevelOf } from '../../../core/id.ts';
import { textAt, valueAt, type JsonObject } from '../../../core/json/value.ts';
import { writesTo, type Edit, type Objection, type Surroundings } from '../../../core/plan/edit.ts';
import {
  API_VERSION,
  AUTO_GROW,
  error,
  HA_MODE,
  has,
  hasStandby,
  isBurstable,
  isReplica,
  outcomeOf,
  RETENTION,
  serverOf,
  SIZE,
  SOURCE,
  VERSION,
  warning,
} from './server-state.ts';

/** Something of which a replica must at every moment have as much as its primary. */
interface Measure {
  readonly path: string;
  /** NaN if the body does not tell. */
  readonly of: (body: JsonObject | undefined) => number;
}

const numberAt = (path: string): Measure => ({ path, of: (body) => Number(valueAt(body, path) ?? NaN) });

const SERVER_MEASURES: readonly Measure[] = [
  numberAt(SIZE),
  // The first number in a size's name counts its cores.
  { path: 'sku.name', of: (server) => Number(/\d+/.exec(textAt(server, 'sku.name'))?.[0]) },
  {
    path: AUTO_GROW,
    of: (server) => (textAt(server, AUTO_GROW) === '' ? NaN : Number(has(server, AUTO_GROW, 'Enabled'))),
  },
];

/** PostgreSQL sizes shared memory by these, and a standby with less stops replaying. */
const SHARED_MEMORY =
  /^max_(connections|prepared_transactions|locks_per_transaction|wal_senders|worker_processes)$/i;
const PARAMETER_VALUE = numberAt('properties.value');

/** Two servers, or the same parameter of each. */
interface Pair {
  readonly primary: Edit;
  readonly replica: Edit;
}

/** Those of which `server` is one side, be the other in Git or only in Azure. */
export async function pairsOf(server: Edit, around: Surroundings): Promise<Pair[]> {
  const follows = (body: JsonObject | undefined) =>
    isReplica(body) && sameId(textAt(body, SOURCE), server.id);
  const listed = server.before ? await around.list(`${server.id}/replicas`, API_VERSION) : [];
  const declared = around.changingOfKind(server.kind).filter(({ before }) => follows(before));
  const ids = new Set(
    [...listed.map((body) => textAt(body, 'id')), ...declared.map(({ id }) => id)].map(idKey),
  );
  const replicas = await Promise.all([...ids].map(around.find));

  const own = server.before ?? server.after;
  const primary = isReplica(own) ? await around.find(textAt(own, SOURCE)) : undefined;
  return [
    ...(primary ? [{ primary, replica: server }] : []),
    ...replicas.flatMap((replica) => (replica ? [{ primary: server, replica }] : [])),
  ];
}

async function parameterPairsOf(parameter: Edit, around: Surroundings): Promise<Pair[]> {
  const name = nameOf(parameter.id);
  const server = SHARED_MEMORY.test(name) && (await serverOf(parameter, around));
  const pairs = (server ? await pairsOf(server, around) : []).filter(lasts).map(async (servers) => {
    const [primary, replica] = await Promise.all(
      [servers.primary, servers.replica].map(({ id }) => around.find(`${id}/configurations/${name}`)),
    );
    return primary && replica ? [{ primary, replica }] : [];
  });
  return (await Promise.all(pairs)).flat();
}

/** The replica is neither deleted nor promoted. */
export const lasts = ({ replica }: Pair) => isReplica(outcomeOf(replica));

const outgrowsReplica = ({ primary, replica }: Pair, { of }: Measure) =>
  of(outcomeOf(primary)) > Math.max(of(replica.before), of(primary.before));
const undercutsPrimary = ({ primary, replica }: Pair, { of }: Measure) =>
  of(outcomeOf(replica)) < Math.min(of(primary.before), of(replica.before));

/** The id of the other side, if `edit` must wait for it. */
function awaited(edit: Edit, pair: Pair, measures: readonly Measure[]): string[] {
  const isReplicaFirst = measures.some((measure) => outgrowsReplica(pair, measure));
  if (sameId(edit.id, pair.primary.id)) return isReplicaFirst ? [pair.replica.id] : [];
  return !isReplicaFirst && measures.some((measure) => undercutsPrimary(pair, measure))
    ? [pair.primary.id]
    : [];
}

const isDestroyed = ({ action }: Edit) => action === 'delete' || action === 'replace';
const concernsReplicas = (server: Edit) =>
  isDestroyed(server) || [SIZE, AUTO_GROW, 'sku', VERSION].some((path) => writesTo(server, path));

/** A server that cannot be read, such as one in another team's group, is not one that the plan writes. */
export const readable = (around: Surroundings): Surroundings => ({
  ...around,
  find: (id) => around.find(id).catch(() => undefined),
});

/** A replica grows before its primary and shrinks after it. One that leaves does so first. */
export async function serversBefore(server: Edit, around: Surroundings): Promise<string[]> {
  const pairs = server.before && concernsReplicas(server) ? await pairsOf(server, readable(around)) : [];
  const needsNone = isDestroyed(server) || writesTo(server, VERSION);
  return pairs.flatMap((pair) => {
    if (pair.primary === server && (needsNone || !lasts(pair))) return pair.replica.id;
    return lasts(pair) ? awaited(server, pair, SERVER_MEASURES) : [];
  });
}

export async function parametersBefore(parameter: Edit, around: Surroundings): Promise<string[]> {
  const pairs = await parameterPairsOf(parameter, readable(around));
  return pairs.flatMap((pair) => awaited(parameter, pair, [PARAMETER_VALUE]));
}

/** Only the side that opens a gap is to blame for it. */
function opensGap(edit: Edit, { primary, replica }: Pair, { path, of }: Measure): boolean {
  const isAway = sameId(edit.id, primary.id)
    ? of(edit.after) > of(edit.before)
    : !(of(edit.after) >= of(edit.before));
  return writesTo(edit, path) && isAway && of(outcomeOf(primary)) > of(outcomeOf(replica));
}

function describeGap(
  { primary, replica }: Pair,
  { path }: Measure,
  what: string,
  around: Surroundings,
): string {
  const [more, less] = [primary, replica].map((side) => JSON.stringify(valueAt(outcomeOf(side), path)));
  const [primaryName, replicaName] = [primary, replica].map(({ id }) => nameOf(parentOf(id) ?? id));
  const isInGit = around.declared?.(topLevelOf(replica.id)) !== undefined;
  const wayOut = isInGit
    ? `Declare ${more} on ${replicaName} too: it does not follow its primary.`
    : `${replicaName} is not in Git, so change it in Azure first.`;
  return `A replica cannot have less than its primary, and ${what} would be ${less} on ${replicaName} and ${more} on ${primaryName}. ${wayOut}`;
}

function* pairObjections(server: Edit, pair: Pair, around: Surroundings): Iterable<Objection> {
  const [isPrimary, replica] = [pair.primary === server, nameOf(pair.replica.id)];
  const wayOut = `Delete ${replica} or promote it (replicationRole: None), in this change or before it.`;
  if (isPrimary && isDestroyed(server)) {
    yield error('', `Azure deletes no server that has a replica. ${wayOut}`);
    return;
  }
  if (isPrimary && writesTo(server, VERSION))
    yield error(VERSION, `Azure upgrades no server that has a replica. ${wayOut}`);
  if (writesTo(server, 'sku') && [pair.primary, pair.replica].some((side) => isBurstable(outcomeOf(side)))) {
    const message = `Neither a replica nor its primary can be Burstable. Give both ${replica} and ${nameOf(pair.primary.id)} another tier.`;
    yield error('sku.tier', message);
  }
  for (const measure of SERVER_MEASURES.filter((each) => opensGap(server, pair, each)))
    yield error(measure.path, describeGap(pair, measure, measure.path, around));

  const rising = SERVER_MEASURES.find((measure) => outgrowsReplica(pair, measure));
  const falling = SERVER_MEASURES.find((measure) => undercutsPrimary(pair, measure));
  if (isPrimary && rising && falling) {
    const message = `Azure wants ${replica} first for ${rising.path}, and last for ${falling.path}. Merge one change, then the other.`;
    yield error(falling.path, message);
  }
}

function* ownObjections(replica: Edit): Iterable<Objection> {
  const promote = 'or promote it (replicationRole: None)';
  if (writesTo(replica, HA_MODE) && hasStandby(replica.after))
    yield error(HA_MODE, `A replica has no high availability. Remove it, ${promote}.`);
  if (replica.action !== 'update') return;
  if (writesTo(replica, VERSION))
    yield error(
      VERSION,
      `A replica runs its primary's version. Make it anew after the primary's upgrade, ${promote}.`,
    );
  if (writesTo(replica, RETENTION))
    yield warning(
      RETENTION,
      `Azure takes no backups of a replica, and may refuse this. Remove it, ${promote}.`,
    );
}

export async function replicaObjections(server: Edit, around: Surroundings): Promise<Objection[]> {
  const pairs = concernsReplicas(server) ? await pairsOf(server, around) : [];
  return [
    ...(isReplica(server.after) ? ownObjections(server) : []),
    ...pairs.filter(lasts).flatMap((pair) => [...pairObjections(server, pair, around)]),
  ];
}

/** A warning, since Azure's documentation only says "should" of parameters. */
export async function parameterGaps(parameter: Edit, around: Surroundings): Promise<Objection[]> {
  return (await parameterPairsOf(parameter, around))
    .filter((pair) => opensGap(parameter, pair, PARAMETER_VALUE))
    .map((pair) =>
      warning(PARAMETER_VALUE.path, describeGap(pair, PARAMETER_VALUE, nameOf(parameter.id), around)),
    );
}
