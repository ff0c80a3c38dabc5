import { filesOf, group } from './manifests.ts';
import { createWorld } from './world.ts';

/** A converged world, and the ways in which people deal with its pull requests. Each waits for the engine to rest. */
export async function pullWorld(desired, settings) {
  const world = createWorld();
  const { host } = world;
  const asFiles = (manifests, more = settings) =>
    Array.isArray(manifests) ? filesOf([group(), ...manifests], more) : manifests;
  await world.converge(asFiles(desired));

  async function heard(number) {
    await world.context.queue.send({ type: 'preview', pull: number });
    await world.run();
    return pull(number);
  }

  function pull(number) {
    const statuses = () =>
      host.statuses.filter(
        ({ commit, context }) => commit === host.headOf(number) && context === 'trueup/plan',
      );
    return {
      number,
      text: () => host.ourComments(number).join('\n\n(a second comment)\n\n'),
      states: () => statuses().map(({ state }) => state),
      status: () => statuses().at(-1),
      fingerprint: () => /\/trueup approve (\w+)/.exec(host.ourComments(number)[0])[1],
      push: (manifests, more) => (
        host.commit(host.pull(number).headRef, asFiles(manifests, more)),
        heard(number)
      ),
      say: (author, body) => (host.comment(number, author, body), heard(number)),
      async merge() {
        host.merge(number);
        const result = await world.resync({ cause: 'webhook' });
        await heard(number);
        return result;
      },
    };
  }

  return {
    world,
    host,
    asFiles,
    pull,
    heard,
    open: (manifests, options = {}) => heard(host.open(asFiles(manifests, options.settings), options)),
  };
}
