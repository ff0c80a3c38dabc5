import type { Comment } from './comments.ts';
import type { StopListening } from './listeners.ts';
import type { Permission, Visibility } from './people.ts';
import type { MergeOptions, NewPull, Pull } from './pulls.ts';
import type { CommitOptions, Files } from './repository.ts';
import type { LoggedRequest } from './server.ts';
import type { Status } from './statuses.ts';
import type { Webhook, WebhookDelivery } from './webhooks.ts';

export interface GitHostOptions {
  /** The bare repository is made under it, or found there from an earlier run. */
  readonly directory: string;
  /**
   * If given, every request must carry it. A token is `trueup-bot`'s, unless it comes with a login, as in
   * `curl -u outsider:TOKEN`. Where none is demanded, a request with none is `maintainer`'s.
   */
  readonly token?: string;
  /** A branch that a person pushes over HTTP gets a pull request. The bot opens its own. */
  readonly autoPull?: boolean;
  readonly port?: number;
}

/** A request that someone can send with curl. */
export interface Recipe {
  readonly method: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** What `maintainer` sends to a stand-in that demands no token. The pull request need not exist yet. */
export interface HowTo {
  comment(number: number, text: string): Recipe;
  merge(number: number): Recipe;
  /** One line on what else approval by comment needs on this host. */
  readonly note?: string;
}

/** What every stand-in offers. Each act resolves once its webhooks have been answered, or have failed. */
export interface GitHost extends SharedActs {
  readonly repoUrl: string;
  readonly apiUrl: string;
  readonly howTo: HowTo;
  /** Oldest first, with those of a pull request under their commit. */
  statuses(sha: string): Status[];
  onStatus(listener: (status: Status) => void): StopListening;
  /** The state that this host's merge requirement would see for the pull request now. */
  requiredStatus(number: number, context: string): Status['state'] | undefined;
}

/** The part that the core does alone. */
export interface SharedActs {
  /** The bare repository. A change made there directly sends no webhook. */
  readonly gitDirectory: string;
  readonly requests: readonly LoggedRequest[];
  readonly deliveries: readonly WebhookDelivery[];
  setWebhook(webhook: Webhook | undefined): void;

  commit(files: Files, options?: CommitOptions): Promise<string>;
  /** Commits a tree that holds exactly what the directory does. */
  commitDirectory(directory: string, options?: CommitOptions): Promise<string>;

  deleteBranch(branch: string): Promise<void>;

  /** It follows its branch, and counts as merged once its head is pushed to the base. */
  openPull(pull: NewPull): Promise<number>;
  pull(number: number): Pull;
  pushToPull(number: number, files: Files, options?: Omit<CommitOptions, 'branch'>): Promise<string>;
  /** Merges the base into the head. */
  updatePull(number: number): Promise<string>;
  retarget(number: number, base: string): Promise<void>;
  /** Rejects on a conflict. */
  merge(number: number, options?: MergeOptions): Promise<string>;
  closePull(number: number): Promise<void>;
  reopenPull(number: number): Promise<void>;

  /** Resolves to the comment's id. */
  comment(number: number, author: string, body: string): Promise<number>;
  editComment(id: number, body: string): Promise<void>;
  deleteComment(id: number): Promise<void>;
  /** People's live comments, oldest first. */
  comments(number: number): Comment[];
  /** Hears new comments and edits. */
  onComment(listener: (comment: Comment) => void): StopListening;

  /** `sandbox` starts with `admin`, `maintainer` with `write`, `outsider` with `read`, a stranger with `none`. */
  setPermission(login: string, level: Permission): void;
  /** It starts as `private`. Only what the API says of it changes: a caller still needs the token. */
  setVisibility(visibility: Visibility): void;
  /** Uses up the REST API's rate limit for so long; 0 lifts it. Git is not affected. */
  setRateLimited(seconds: number): void;
  /** While down, it answers every request with 503. */
  setDown(down: boolean): void;
  close(): Promise<void>;
}
