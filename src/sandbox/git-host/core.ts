import { resolve } from 'node:path';
import { createComments, type CommentEvent } from './comments.ts';
import { createPeople, defaultAuthor, tokenLogin } from './people.ts';
import { createPulls, type PullEvent, type PullRefs } from './pulls.ts';
import { openRepository, readDirectory } from './repository.ts';
import type { CommitOptions, Files, RefUpdate } from './repository.ts';
import { startServer, type Answering } from './server.ts';
import { smartHttpRoutes } from './smart-http.ts';
import type { GitHostOptions, SharedActs } from './types.ts';
import { createWebhooks } from './webhooks.ts';

export interface Layout {
  /** Of the bare repository, below the directory and without `.git`. */
  readonly path: string;
  readonly pullRefs: PullRefs;
  /** Lines for the repository's `config`. */
  readonly gitConfig?: string;
}

/** What makes the core look like one host: how it answers, and which webhooks it sends. */
export interface Face extends Answering {
  /** A branch or a tag has moved. It is told only while a webhook is set. */
  readonly onPush: (update: RefUpdate, pusher: string) => void | Promise<void>;
  /** It is told after the pushes, and must not wait for `change`. */
  readonly onPull: (event: PullEvent) => void | Promise<void>;
  /** It is told before the change is made, and may throw a `Refusal`. */
  readonly onComment: (event: CommentEvent) => void;
}

export type Core = Awaited<ReturnType<typeof startCore>>;

/** All that Git hosts have in common: one repository, on 127.0.0.1. It answers once `serve` gives it a face. */
export async function startCore(options: GitHostOptions, { path, pullRefs, gitConfig = '' }: Layout) {
  // Nobody can push to a pull request's ref.
  const config = `[receive]\n  hideRefs = ${pullRefs.prefix}\n${gitConfig}\n`;
  const repository = await openRepository(resolve(options.directory, `${path}.git`), config);
  let face: Face | undefined;
  const pullEvents: PullEvent[] = [];
  const pulls = await createPulls(repository, pullRefs, (event) => pullEvents.push(event));
  const comments = createComments(pulls, (event) => face?.onComment(event));
  const people = createPeople();
  const server = await startServer(options.port ?? 0);
  const webhooks = createWebhooks(server.inBackground);

  async function tellPushes(updates: readonly RefUpdate[], pusher: string): Promise<void> {
    for (const update of updates) {
      if (webhooks.get() && !update.ref.startsWith(`${pullRefs.prefix}/`)) await face?.onPush(update, pusher);
    }
  }

  /** Changes refs or pull requests, lets the pull requests catch up, and tells the face. */
  async function change<T>(work: () => T | Promise<T>): Promise<T> {
    const { result, updates } = await repository.update(async () => {
      const value = await work();
      await pulls.followRefs();
      return { value, events: pullEvents.splice(0) };
    });
    const merged = result.events.find(({ pull }) => pull.method);
    await tellPushes(updates, merged?.pull.closedBy ?? defaultAuthor);
    for (const event of result.events) await face?.onPull(event);
    return result.value;
  }

  /** Resolves once the webhooks have been answered too. */
  async function answered<T>(work: () => T | Promise<T>): Promise<T> {
    const value = await work();
    await webhooks.allSent();
    return value;
  }
  const act = <T>(work: () => T | Promise<T>) => answered(() => change(work));
  const commit = (files: Files, how: CommitOptions = {}) => act(() => repository.commit(files, how));

  const gitRoutes = smartHttpRoutes(repository, async (updates, pusher) => {
    await tellPushes(updates, pusher);
    const branches = updates.flatMap(({ ref }) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
    await change(async () => {
      for (const branch of options.autoPull && pusher !== tokenLogin ? branches : [])
        await pulls.offer(branch);
    });
  });

  const acts: SharedActs = {
    gitDirectory: repository.directory,
    requests: server.requests,
    deliveries: webhooks.deliveries,
    setWebhook: webhooks.set,

    commit,
    commitDirectory: async (from, how) => commit(await readDirectory(from), { ...how, replaceTree: true }),
    deleteBranch: (branch) =>
      act(async () => {
        await repository.git(['update-ref', '-d', `refs/heads/${branch}`]);
      }),

    openPull: (pull) => act(() => pulls.create(pull)),
    pull: pulls.get,
    pushToPull: (number, files, how) => act(() => pulls.push(number, files, how)),
    updatePull: (number) => act(() => pulls.mergeBaseIn(number)),
    retarget: (number, base) => act(() => pulls.retarget(number, base)),
    merge: (number, how) => act(() => pulls.merge(number, how)),
    closePull: (number) => act(() => pulls.close(number)),
    reopenPull: (number) => act(() => pulls.reopen(number)),

    comment: (number, author, body) => answered(() => comments.add(number, author, body).id),
    editComment: (id, body) => answered(() => void comments.edit(id, body)),
    deleteComment: (id) => answered(() => comments.remove(id)),
    comments: comments.of,
    onComment: comments.listen,

    setPermission: people.setPermission,
    setVisibility: people.setVisibility,
    setRateLimited: (seconds) => void (server.faults.rateLimitedUntil = Date.now() + seconds * 1000),
    setDown: (down) => void (server.faults.isDown = down),
    close: server.close,
  };

  function serve(given: Face): SharedActs {
    face = given;
    server.serve(given);
    return acts;
  }

  const { origin, faults } = server;
  return {
    origin,
    faults,
    repository,
    pulls,
    comments,
    people,
    webhooks,
    gitRoutes,
    change,
    answered,
    act,
    serve,
  };
}
