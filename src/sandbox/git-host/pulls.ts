import { contains, writeMerge } from './history.ts';
import { Refusal } from './http.ts';
import { defaultAuthor } from './people.ts';
import { defaultBranch, type CommitOptions, type Files, type Repository } from './repository.ts';

export interface Pull {
  readonly number: number;
  readonly author: string;
  readonly title: string;
  readonly body: string;
  readonly branch: string;
  /** A fork's branch exists only as the pull request's ref. */
  readonly isFork: boolean;
  readonly createdAt: number;
  readonly base: string;
  /** The base's tip when it was last looked at. */
  readonly baseSha: string;
  readonly head: string;
  readonly closedAt?: number;
  readonly mergeCommit?: string;
  /** Who merged or closed it, unless a push did. */
  readonly closedBy?: string;
  /** Absent if its head was simply pushed to the base. */
  readonly method?: MergeMethod;
}

/** An `edited` event may also be of the title or the description. */
export const isRetargeted = ({ pull, before }: PullEvent) =>
  before !== undefined && before.base !== pull.base;

/** Where a host keeps the refs of its pull requests: at `<prefix>/<number>/<name>`. */
export interface PullRefs {
  readonly prefix: string;
  /** The name of the ref to a fork's head. */
  readonly forkHead: string;
  /** The name of the ref to the head of a branch of the repository's own, if the host has one. */
  readonly head?: string;
  /** The name of the ref to a trial merge, if the host keeps one. A conflict removes it. */
  readonly merge?: string;
}

export interface NewPull {
  readonly branch: string;
  readonly base?: string;
  /** The branch's name unless given. */
  readonly title?: string;
  readonly body?: string;
  /** `maintainer` unless given, and for a fork `outsider`. */
  readonly author?: string;
  /** A fork starts at the base's tip. */
  readonly fork?: boolean;
  /** Committed to the branch first. */
  readonly files?: Files;
}

export type MergeMethod = 'merge' | 'squash';

export interface MergeOptions {
  readonly method?: MergeMethod;
  /** `maintainer` unless given. */
  readonly by?: string;
}

export interface PullEvent {
  readonly action: 'opened' | 'synchronize' | 'closed' | 'reopened' | 'edited';
  readonly pull: Pull;
  /** As it was until now. */
  readonly before?: Pull;
}

export type Pulls = Awaited<ReturnType<typeof createPulls>>;

const branchRef = (branch: string) => `refs/heads/${branch}`;

/** What changes a pull request runs within `repository.update`, and ends with `followRefs`. */
export async function createPulls(repository: Repository, refs: PullRefs, emit: (event: PullEvent) => void) {
  const pulls = new Map<number, Pull>();
  const triedSides = new Map<string, string>();
  let lastNumber = await highestNumber(repository, refs.prefix);

  const open = () => [...pulls.values()].filter((pull) => pull.closedAt === undefined);
  const move = (ref: string, sha: string) => repository.git(['update-ref', ref, sha]);
  const refOf = (number: number, name: string) => `${refs.prefix}/${number}/${name}`;
  const sourceRef = (pull: Pull) =>
    pull.isFork ? refOf(pull.number, refs.forkHead) : branchRef(pull.branch);

  function get(number: number): Pull {
    const pull = pulls.get(number);
    if (!pull) throw new Refusal(404, 'Not Found');
    return pull;
  }

  function getOpen(number: number): Pull {
    if (get(number).closedAt !== undefined) throw new Refusal(405, `Pull request ${number} is closed.`);
    return get(number);
  }

  function save(pull: Pull, action?: PullEvent['action']): Pull {
    if (action) emit({ action, pull, before: pulls.get(pull.number) });
    pulls.set(pull.number, pull);
    return pull;
  }

  async function tipOf(branch: string): Promise<string> {
    const tip = await repository.resolve(branchRef(branch));
    if (!tip) throw new Refusal(422, `There is no branch ${branch}.`);
    return tip;
  }

  async function create(given: NewPull) {
    const { branch, base = defaultBranch, title = branch, body = '', fork = false, author, files } = given;
    const baseSha = await tipOf(base);
    if (!fork && branch === base) throw new Refusal(422, `${branch} cannot be merged into itself.`);
    if (!fork && files) await repository.commit(files, { branch });
    const start = fork ? baseSha : await tipOf(branch);

    const number = ++lastNumber;
    const headName = fork ? refs.forkHead : refs.head;
    if (headName) await move(refOf(number, headName), start);
    const head = fork && files ? await repository.commit(files, {}, refOf(number, refs.forkHead)) : start;
    const login = author ?? (fork ? 'outsider' : defaultAuthor);
    save(
      {
        number,
        author: login,
        title,
        body,
        branch,
        isFork: fork,
        createdAt: Date.now(),
        base,
        baseSha,
        head,
      },
      'opened',
    );
    return number;
  }

  async function follow(known: Pull): Promise<void> {
    const head = await repository.resolve(sourceRef(known));
    const baseSha = await repository.resolve(branchRef(known.base));
    if (!head || !baseSha) return void save({ ...known, closedAt: Date.now() }, 'closed');

    const pull = save({ ...known, head, baseSha }, head === known.head ? undefined : 'synchronize');
    if (head !== known.head && !pull.isFork && refs.head) await move(refOf(pull.number, refs.head), head);

    const hasLanded =
      baseSha !== known.baseSha &&
      (await contains(repository, baseSha, head)) &&
      !(await contains(repository, known.baseSha, head));
    if (hasLanded) save({ ...pull, closedAt: Date.now(), mergeCommit: baseSha }, 'closed');
    else if (refs.merge) await keepTrialMerge(pull, refOf(pull.number, refs.merge));
  }

  async function keepTrialMerge(pull: Pull, ref: string): Promise<void> {
    const sides = `${pull.baseSha} ${pull.head}`;
    if (triedSides.get(ref) === sides) return;
    triedSides.set(ref, sides);
    const sha = await trialMerge(pull, 'merge').catch(() => undefined);
    await (sha ? move(ref, sha) : repository.git(['update-ref', '-d', ref]));
  }

  function trialMerge({ number, branch, baseSha, head }: Pull, method: MergeMethod): Promise<string> {
    const message = `Merge pull request #${number} from ${branch}`;
    return writeMerge(repository, { ours: baseSha, theirs: head, message, squash: method === 'squash' });
  }

  const openFrom = (branch: string, base?: string) =>
    open().find((pull) => !pull.isFork && pull.branch === branch && pull.base === (base ?? pull.base));

  return {
    openFrom,
    get,
    getOpen,
    create,
    trialMerge,
    all: () => [...pulls.values()],

    /** Brings every open pull request up to date with its branch and its base. */
    async followRefs(): Promise<void> {
      for (const pull of open()) await follow(pull);
    },

    /** Opens a pull request for a branch that has none, and has something to merge. */
    async offer(branch: string): Promise<void> {
      if (openFrom(branch)) return;
      const [base, head] = await Promise.all(
        [defaultBranch, branch].map((each) => repository.resolve(branchRef(each))),
      );
      if (base && head && !(await contains(repository, base, head))) await create({ branch });
    },

    push: (number: number, files: Files, options: Omit<CommitOptions, 'branch'> = {}) =>
      repository.commit(files, options, sourceRef(getOpen(number))),

    async mergeBaseIn(number: number): Promise<string> {
      const pull = getOpen(number);
      const message = `Merge branch '${pull.base}' into ${pull.branch}`;
      const sha = await writeMerge(repository, { ours: pull.head, theirs: pull.baseSha, message });
      await move(sourceRef(pull), sha);
      return sha;
    },

    /** `checked` is a merge that was written earlier, to land as it is. */
    async merge(number: number, how: MergeOptions = {}, checked?: string): Promise<string> {
      const { method = 'merge', by: closedBy = defaultAuthor } = how;
      const pull = getOpen(number);
      const mergeCommit = checked ?? (await trialMerge(pull, method));
      await move(branchRef(pull.base), mergeCommit);
      save({ ...pull, closedAt: Date.now(), closedBy, mergeCommit, method }, 'closed');
      return mergeCommit;
    },

    async retarget(number: number, base: string): Promise<void> {
      save({ ...getOpen(number), base, baseSha: await tipOf(base) }, 'edited');
    },

    /** What is not given stays. */
    edit(number: number, text: { readonly title?: string; readonly body?: string }): void {
      const pull = get(number);
      const { title = pull.title, body = pull.body } = text;
      if (title !== pull.title || body !== pull.body) save({ ...pull, title, body }, 'edited');
    },

    close(number: number, closedBy = defaultAuthor): void {
      save({ ...getOpen(number), closedAt: Date.now(), closedBy }, 'closed');
    },

    reopen(number: number): void {
      if (get(number).mergeCommit) throw new Refusal(422, `Pull request ${number} is merged.`);
      save({ ...get(number), closedAt: undefined, closedBy: undefined }, 'reopened');
    },
  };
}

/** The refs of an earlier run are still there, and their numbers are not given out again. */
async function highestNumber({ git }: Repository, prefix: string): Promise<number> {
  const refs = String(await git(['for-each-ref', '--format=%(refname)', prefix]));
  return Math.max(0, ...(refs.match(/\d+/g) ?? []).map(Number));
}
