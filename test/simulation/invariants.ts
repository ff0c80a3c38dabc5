import { isDeepStrictEqual } from 'node:util';
import { MINUTE } from './clock.ts';
import { CONNECTION, declaredBy, MAX_DELETES, partAt, parts, PASSWORD, SERVER } from './designs.ts';

// These look at Azure, the vault and the Git host from outside, and use no rule of the engine's.

const short = (path) => path.replace(/.*\/providers\/[^/]+\//, '');
const nameOf = ({ method, path }) => `${method} ${short(path)}`;
const armWrites = ({ cloud }) => cloud.writes.filter(({ isVault }) => !isVault);
const tipOf = ({ designs }) => designs.at(-1).design;

function* differences(wanted, live, path) {
  if (wanted?.secret) return;
  if (wanted?.ref) {
    if (!live?.id?.endsWith(`/${wanted.ref.split('/')[1]}`)) yield `${path} does not point at ${wanted.ref}`;
  } else if (typeof wanted === 'object') {
    for (const [key, value] of Object.entries(wanted))
      yield* differences(value, live?.[key], `${path}.${key}`);
  } else if (wanted !== live && (wanted !== undefined || path.endsWith('networkSecurityGroup'))) {
    yield `${path} is ${JSON.stringify(live)}, not ${JSON.stringify(wanted)}`;
  }
}

function* azureEqualsTheTip(sim) {
  const { azure } = sim.cloud;
  for (const { id, manifest } of declaredBy(tipOf(sim))) {
    const live = azure.get(id);
    if (!live) {
      yield `${short(id)} is missing`;
      continue;
    }
    yield* differences(manifest.spec, live, short(id));
    const { provisioningState = 'Succeeded', isConfigPendingRestart } = live.properties;
    if (provisioningState !== 'Succeeded') yield `${short(id)} is ${provisioningState}`;
    if (isConfigPendingRestart) yield `${short(id)} waits for a restart`;
    for (const tag of Object.keys(live.tags ?? {}))
      if (tag.startsWith('only-') && !manifest.spec.tags[tag]) yield `${short(id)} keeps the tag ${tag}`;
  }
  for (const { name, id, isOrphaned, isReset } of parts) {
    const live = tipOf(sim)[name] === undefined && !isOrphaned && azure.get(id);
    if (live && (!isReset || live.properties.source === 'user-override')) yield `${short(id)} is left behind`;
  }
}

function* nothingUndeclaredIsTouched(sim) {
  for (const write of armWrites(sim)) {
    const target = write.path.replace(/\/restart$/, '').toLowerCase();
    const wasDeclared = ({ design, at }) =>
      at <= write.at && declaredBy(design).some(({ id }) => id.toLowerCase() === target);
    if (!sim.designs.some(wasDeclared)) yield `${nameOf(write)} was never declared`;
  }
  for (const [id, { properties }] of sim.strangers) {
    if (!isDeepStrictEqual(sim.cloud.azure.get(id)?.properties, properties)) yield `${short(id)} was changed`;
  }
}

/** The valid commits up to a time that took a part away, or changed what it cannot change in place. */
function commitsThatEnd({ designs }, { name, generationOf }, time) {
  const generationIn = ({ design }) => (design[name] === undefined ? undefined : generationOf(design[name]));
  return designs.filter((commit, position) => {
    const before = position > 0 ? generationIn(designs[position - 1]) : undefined;
    return commit.at <= time && before !== undefined && before !== generationIn(commit);
  });
}

function* nothingIsDeletedWithoutItsGate(sim) {
  const deletes = armWrites(sim).filter(({ method, existed }) => method === 'DELETE' && existed);
  const yesesFor = ({ id }, time) => sim.approvals.filter((yes) => yes.id === id && yes.at <= time).length;
  const destroyed = new Map();
  const unapproved = new Set();
  for (const write of deletes) {
    const part = partAt(write.path);
    if (!part || part.isOrphaned || commitsThatEnd(sim, part, write.at).length === 0) {
      yield `${nameOf(write)} was asked for by no valid commit`;
      continue;
    }
    const yeses = yesesFor(part, write.at);
    const used = write.isLate ? 0 : (destroyed.get(part) ?? 0);
    if (part.holdsData && yeses <= used) yield `${nameOf(write)} had no approval of its own`;
    if (write.takesEffect && !write.isLate) destroyed.set(part, used + 1);
    if (yeses === 0 && tipOf(sim)[part.name] === undefined) unapproved.add(part);
  }
  if (unapproved.size > MAX_DELETES * (sim.designs.length - 1))
    yield 'More was deleted than maxDeletes allows';
}

/** ARM cannot fence a worker that has stalled past its lease. What it does has to be repaired instead. */
function* noTwoWritesOverlapInALane(sim) {
  const writes = armWrites(sim).filter(({ isLate }) => !isLate);
  for (const [position, write] of writes.entries()) {
    const running = writes
      .slice(0, position)
      .find(({ until, lanes }) => until > write.at && lanes.some((lane) => write.lanes.includes(lane)));
    if (running) yield `${nameOf(write)} came during ${nameOf(running)}`;
  }
}

function* theVaultsPasswordIsTheServers(sim) {
  const { azure, writes } = sim.cloud;
  if (writes.some(({ path, existed, isLate }) => path.includes(PASSWORD) && existed && !isLate))
    yield 'A password was generated over the one in the vault';
  if (tipOf(sim).sql === undefined || !azure.get(SERVER)) return;
  const password = azure.passwordOf(SERVER);
  if (azure.secrets.get(PASSWORD)?.value !== password) yield 'The vault holds another password';
  if (JSON.parse(azure.secrets.get(CONNECTION)?.value ?? '{}').password !== password)
    yield 'The connection secret holds another password';
}

function* everyStatusIsFinal({ host, designs }) {
  const last = new Map(host.statuses.map((status) => [`${status.context} of ${status.commit}`, status]));
  for (const [name, { state }] of last) if (state === 'pending') yield `${name} is pending`;
  const tip = last.get(`trueup/apply of ${designs.at(-1).commit}`);
  if (tip?.state !== 'success') yield `The tip is not green: ${tip?.description ?? 'it has no status'}`;
}

async function oneMoreSyncWritesNothing({ cloud, host, clock, sync, rest }) {
  const [writes, statuses, comments] = [cloud.writes.length, host.statuses.length, host.commentWrites];
  await clock.pass(5 * MINUTE);
  await sync('timer');
  await rest();
  return [
    ...cloud.writes.slice(writes).map(nameOf),
    ...host.statuses.slice(statuses).map(({ description }) => `The status "${description}"`),
    ...(host.commentWrites > comments ? ['A comment'] : []),
  ];
}

/** In this order: the outcome is judged before the last sync has a chance to improve it. */
const INVARIANTS = {
  'Azure equals the tip': azureEqualsTheTip,
  "the vault's password is the server's": theVaultsPasswordIsTheServers,
  'every status is final': everyStatusIsFinal,
  'one more sync writes nothing': oneMoreSyncWritesNothing,
  'nothing undeclared is touched': nothingUndeclaredIsTouched,
  'nothing is deleted without its gate': nothingIsDeletedWithoutItsGate,
  'no two writes overlap in a lane': noTwoWritesOverlapInALane,
  'no secret is in a row, message, log, comment or URL': ({ leaks }) => leaks,
  'the engine throws no error of its own': ({ errors }) => errors.map(({ stack }) => stack),
};

/** Ends the faults, lets the engine recover, and returns every `{ invariant, detail }` that does not hold. */
export async function judge(sim) {
  sim.note(() => 'The weather clears');
  sim.weather.calm();
  // Until the messages of dead workers are back, and nothing that they began can still arrive.
  await sim.clock.pass(11 * MINUTE);
  await sim.settle();
  const violations = [];
  for (const [invariant, check] of Object.entries(INVARIANTS))
    for (const detail of await check(sim)) violations.push({ invariant, detail });
  return violations;
}
