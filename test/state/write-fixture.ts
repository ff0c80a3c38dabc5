// Has the first release live through stories.ts, and records what it stored and what it went on to do:
//
//   git worktree add ../release bf8d564 && (cd ../release && npm ci)
//   npx tsx test/state/write-fixture.ts ../release
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { actionsOn, comeToRest, pack, statusOf, watch } from './replay.ts';
import { emptyStorage, readStorage } from './raw-storage.ts';
import { storiesFor } from './stories.ts';

const [checkout] = process.argv.slice(2);
if (!checkout) throw new Error('Give the path of a checkout of bf8d564.');

const modules = [
  'src/reconcile/approvals.ts',
  'src/reconcile/digest.ts',
  'src/reconcile/handle.ts',
  'src/reconcile/history.ts',
  'src/reconcile/pauses.ts',
  'src/reconcile/state.ts',
  'src/sandbox/azurite.ts',
  'src/state/store.ts',
  'test/support/manifests.ts',
  'test/support/world.ts',
].map((path) => import(pathToFileURL(resolve(checkout, path)).href));
const release = Object.assign({}, ...(await Promise.all(modules)));

/** The release's world on real storage. `events` gains all that changes its Azure and its Git host. */
function recordedWorld(storage) {
  const world = release.createWorld();
  const { context } = world;
  const events = [];
  const actions = actionsOn({ ...world, context: { ...context } });

  const act = (action, ...values) => {
    const at = context.now();
    const result = actions[action](...values);
    events.push({ at, action, values, status: result?.status, commit: result?.commit });
    return result;
  };
  const whileUp =
    (action, { [action]: original }) =>
    (...values) =>
      world.host.isApiDown ? original(...values) : act(action, ...values);

  world.onRequest = ({ headers, ...request }) => {
    const conditions = Object.entries(headers).filter(([name]) => name.startsWith('if-'));
    if (request.method !== 'GET')
      return act('request', { ...request, headers: Object.fromEntries(conditions) });
  };
  world.commit = (manifests, settings) =>
    act('commit', 'refs/heads/main', release.filesOf(manifests, settings)).commit;
  context.forge = {
    ...context.forge,
    setStatus: whileUp('setStatus', context.forge),
    writeComment: whileUp('writeComment', context.forge),
  };
  context.state = release.openState(release.createStore(storage, 'trueup'));
  return { world, act, events };
}

async function record(story, storage) {
  await emptyStorage(storage);
  const { world, act, events } = recordedWorld(storage);
  // Every release has a digest of its own, so the code under test reads the branch anew.
  world.context.deployment.basis = 'bf8d564';
  const stages = await story(world, act);
  act('waitUntil', world.context.now());
  const past = pack(events);
  if (!stages) return { past };

  const stopped = {
    ...(await readStorage(storage)),
    messages: structuredClone(world.messages),
    status: await statusOf(world),
  };
  const look = await watch(world, release.readHistory);
  const then = [];
  for (const [when, stage] of Object.entries(stages)) {
    const first = events.length;
    await stage();
    const byPeople = events
      .slice(first)
      .filter(({ action }) => !/request|setStatus|writeComment/.test(action));
    await comeToRest(world);
    then.push({ when, events: pack(byPeople), seen: await look() });
  }
  return { past, ...stopped, then };
}

const storage = await release.startAzurite();
const fixture = {};
try {
  for (const [name, story] of Object.entries(storiesFor(release)))
    fixture[name] = await record(story, storage);
} finally {
  await storage.close();
}

// A row or a message is one line.
const text = JSON.stringify(fixture, undefined, 1).replace(
  /^ {3}\{\n {4}"(partitionKey|message)"[^]*?^ {3}\}/gm,
  (item) => `   ${JSON.stringify(JSON.parse(item))}`,
);
writeFileSync(new URL('fixtures/bf8d564.json', import.meta.url), `${text}\n`);
