import { filesOf, group, idOf, nsg } from './manifests.ts';
import { createWorld } from './world.ts';

export const PROPOSE = { policy: { drift: 'propose' } };
export const WALL = 'NetworkSecurityGroup/wall';
export const wall = (tags, rest) => nsg('wall', { tags: { team: 'red', ...tags } }, rest);

/** A converged world under `drift: propose`, and what people do to its resources and pull requests. */
export async function proposingWorld(manifests = [wall()], settings = PROPOSE, options) {
  const world = createWorld(options);
  const { host, azure, context } = world;
  const files = Array.isArray(manifests) ? filesOf([group(), ...manifests], settings) : manifests;
  await world.converge(files);
  host.onPull = (pull) => world.messages.push({ message: { type: 'preview', pull }, at: context.now() });

  /** Lets the engine come to rest after `act`. Returns the status, with the writes to Azure and to the Git host. */
  async function after(act, start = () => world.run()) {
    const [inAzure, inGit] = [azure.writes().length, host.proposalWrites.length];
    await act();
    await start();
    const writes = azure.writes().slice(inAzure);
    return {
      ...(await world.status()),
      writes: writes.map(({ method, path }) => `${method} ${path.split('/').at(-1)}`),
      gitWrites: host.proposalWrites.slice(inGit),
    };
  }

  function setState(number, state) {
    host.pull(number).state = state;
    host.onPull?.(number);
  }

  const tag = (tags, name = 'wall') =>
    azure.tamper(idOf('NetworkSecurityGroup', name), (body) => Object.assign(body.tags, tags));

  return {
    world,
    host,
    azure,
    files,
    after,
    tag,
    /** A change that only the timer finds. */
    found: (act = () => {}) => after(act, world.tick),
    tags: (name = 'wall') => azure.get(idOf('NetworkSecurityGroup', name)).tags,
    states: () => host.proposed().map(({ state }) => state),
    manifestsIn: (number) => host.filesAt(host.pull(number).headRef)['manifests.yaml'],
    close: (number) => after(() => setState(number, 'closed')),
    reopen: (number) => after(() => setState(number, 'open')),
    merge: (number) =>
      after(() => {
        host.merge(number);
        host.onPull?.(number);
        return context.queue.send({ type: 'sync', cause: 'webhook' });
      }),
    /** A person's commit to a branch. */
    commitTo: (ref, more) => host.commit(ref, { ...host.filesAt(ref), ...more }),
  };
}
