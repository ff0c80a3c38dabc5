import { nameOf, sameId } from '../../../core/id.ts';
import { textAt, valueAt } from '../../../core/json/value.ts';
import { makesAnew, type Edit, type Objection, type Surroundings } from '../../../core/plan/edit.ts';
import { lasts, pairsOf, readable } from './replicas.ts';
import { error, isReplica, outcomeOf, SOURCE, VERSION } from './server-state.ts';

/** A replica reports a capacity of 0, although it can have as many replicas of its own. */
const USUAL_CAPACITY = 5;

const primaryOf = async (server: Edit, around: Surroundings) =>
  makesAnew(server) && isReplica(server.after) ? around.find(textAt(server.after, SOURCE)) : undefined;

/** The places that its primary has left once `server` and the new replicas before it are made. */
async function placesFor(server: Edit, primary: Edit, around: Surroundings) {
  const capacity = Number(valueAt(primary.before, 'properties.replicaCapacity')) || USUAL_CAPACITY;
  const present = (await pairsOf(primary, around)).filter((pair) => pair.primary === primary);
  const leaving = present.filter((pair) => !lasts(pair)).map(({ replica }) => replica.id);
  const position = around
    .changingOfKind(server.kind)
    .filter(({ action, after }) => action === 'create' && isReplica(after))
    .filter(({ after }) => sameId(textAt(after, SOURCE), primary.id))
    .findIndex(({ id }) => sameId(id, server.id));
  return { capacity, leaving, left: capacity - present.length - (position + 1) };
}

/** The replicas that must go before there is a place for a new one. */
export async function replicasMakingWay(server: Edit, around: Surroundings): Promise<string[]> {
  const primary = await primaryOf(server, readable(around));
  const places = primary && (await placesFor(server, primary, readable(around)));
  return places && places.left < 0 ? places.leaving : [];
}

export async function newReplicaObjections(server: Edit, around: Surroundings): Promise<Objection[]> {
  const primary = await primaryOf(server, around);
  if (!primary) return [];
  const name = nameOf(primary.id);
  const [own, its] = [textAt(server.after, VERSION), textAt(outcomeOf(primary), VERSION)];
  if (own !== '' && its !== '' && own !== its)
    return [
      error(VERSION, `A replica runs its primary's version. Use ${its}, as ${name} does, or remove it.`),
    ];
  const { capacity, leaving, left } = await placesFor(server, primary, around);
  const message = `${name} can have no more than ${capacity} replicas. Delete or promote one, in this change or before it.`;
  return left + leaving.length < 0 ? [error(SOURCE, message)] : [];
}
