import { isDeepStrictEqual } from 'node:util';
import { MINUTE, SECOND } from './clock.ts';
import { armWrites, held, nameOf, short } from './cloud.ts';
import { noMoreIsDeletedThanMaxDeletes, nothingIsDeletedUnasked } from './deletes.ts';
import { ADDRESS, CONNECTION, declaredBy, IDENTITY, parts, PASSWORD, SERVER } from './designs.ts';
import { noWriteHoldsMoreThanItsPlan } from './plans.ts';

// These look at Azure, the vault and the Git host from outside, and use no rule of the engine's.

/** A back-off from one second takes ten tries to reach minutes, and a replacement has two writes to get through. */
const WRITES_AT_FIRST = 25;
const THEN_ONE_EVERY = 5 * MINUTE;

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
    const live = held(azure, id);
    if (!live) {
      yield `${short(id)} is missing`;
      continue;
    }
    const wanted = structuredClone(manifest.spec);
    if (manifest.lifecycle?.ignore) delete wanted.tags.cost;
    if (wanted.tags?.address) wanted.tags.address = azure.get(ADDRESS)?.properties.ipAddress;
    if (wanted.properties?.principalId)
      wanted.properties.principalId = azure.get(IDENTITY)?.properties.principalId;
    yield* differences(wanted, live, short(id));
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
  for (const [id, { properties }] of sim.undeclared) {
    if (!isDeepStrictEqual(sim.cloud.azure.get(id)?.properties, properties)) yield `${short(id)} was changed`;
  }
}

/** ARM cannot fence a worker that has stalled past its write lock. What it does has to be repaired instead. */
function* noTwoWritesOverlap(sim) {
  const writes = armWrites(sim).filter(({ isLate }) => !isLate);
  for (const [position, write] of writes.entries()) {
    const running = writes
      .slice(0, position)
      .find(({ until, locks }) => until > write.at && locks.some((lock) => write.locks.includes(lock)));
    if (running) yield `${nameOf(write)} came during ${nameOf(running)}`;
  }
}

/** Whatever a person does may start the tries anew. Nothing else may. */
function* writesAreBounded(sim) {
  const counts = new Map();
  for (const write of armWrites(sim)) {
    const since = sim.actions.findLast((time) => time <= write.at);
    const key = `${since} ${write.path}`;
    const count = counts.set(key, (counts.get(key) ?? 0) + 1).get(key);
    if (count <= WRITES_AT_FIRST + (write.at - since) / THEN_ONE_EVERY) continue;
    return yield `${short(write.path)} got ${count} writes in ${Math.round((write.at - since) / SECOND)} s`;
  }
}

function* theVaultsPasswordIsTheServers(sim) {
  const { azure, writes } = sim.cloud;
  if (writes.some(({ path, before, isLate }) => path.includes(PASSWORD) && before && !isLate))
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

const fatesIn = (records) =>
  records
    .filter(({ owned }) => owned)
    .map(({ id, manifestDigest, state, owned }) =>
      JSON.stringify([
        short(id),
        state.is,
        state.is === 'orphaned' || manifestDigest,
        owned.origin,
        owned.applied,
      ]),
    );

/** In a run without a timer, this is the first sync since the very first that compares everything. */
async function oneMoreSyncWritesNothing({ cloud, host, clock, queue, rest, records }) {
  const fates = new Set(fatesIn(await records()));
  const [writes, statuses, comments] = [cloud.writes.length, host.statuses.length, host.commentWrites];
  await clock.pass(5 * MINUTE);
  await queue.send({ type: 'sync', cause: 'timer' });
  await rest();
  return [
    ...fatesIn(await records()).flatMap((fate) => (fates.has(fate) ? [] : `The record ${fate}`)),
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
  'nothing is deleted without its commit and its approval': nothingIsDeletedUnasked,
  'no more is deleted than maxDeletes allows': noMoreIsDeletedThanMaxDeletes,
  'no write holds more than a plan showed': noWriteHoldsMoreThanItsPlan,
  'writes to one resource are bounded over time': writesAreBounded,
  'no two writes overlap under one write lock': noTwoWritesOverlap,
  'no secret is in a row, message, log, comment or URL': ({ leaks }) => leaks,
  'the engine throws no error of its own': ({ errors }) => errors.map(({ stack }) => stack),
};

/** Ends the faults, lets the engine recover, and returns every `{ invariant, detail }` that does not hold. */
export async function judge(sim) {
  sim.note(() => 'The faults stop');
  sim.faults.stop();
  // Until the messages of dead workers are back, and nothing that they began can still arrive.
  // A worker that has just stalled may die five minutes from now.
  await sim.clock.pass(16 * MINUTE);
  if (sim.faults.struck.has('reads Failed')) {
    // That counts as a refusal, which the engine tries again only after an hour.
    sim.recordAction(() => 'A person forces a resync');
    await sim.sync('resync', { force: true });
    await sim.rest();
  }
  // Without a timer, only its event can tell of a change, and one of a late write is as good as anyone's.
  const late = armWrites(sim).flatMap(({ isLate, path }) => (isLate ? { id: path } : []));
  const changed = [...sim.editedByHand, ...late, ...[...sim.undeclared.keys()].map((id) => ({ id }))];
  for (const each of sim.hasTimer ? [] : changed) if (each) await sim.tellOfChange(each.id);
  await sim.settle();
  const violations = [];
  for (const [invariant, check] of Object.entries(INVARIANTS))
    for (const detail of await check(sim)) violations.push({ invariant, detail });
  return violations;
}
