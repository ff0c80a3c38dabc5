import type { TokenCredential } from '@azure/core-auth';
import type { Access } from '../git/store.ts';
import type { Forge } from '../reconcile/ports/forge.ts';
import type { Proposals } from '../reconcile/ports/proposals.ts';
import type { ClientOptions } from './client.ts';
import type { ProposalCalls } from './proposals.ts';
import type { Setup } from './setup.ts';
import type { WebhookFormat } from './webhook.ts';

/** All that the rest of trueup knows of a kind of Git host. */
export interface Host {
  /** Whether a repository at this address is plainly one of its own. */
  readonly matches: (url: URL) => boolean;
  /** Takes off what its pages add to a repository's address, and would pass for a credential. */
  readonly cleanUrl?: (repoUrl: string) => string;
  /** Throws at once if the settings are unusable, and makes no request. */
  readonly connect: (settings: HostSettings) => HostConnection;
  readonly webhooks: WebhookFormat;
}

export interface HostSettings {
  readonly repoUrl: string;
  readonly branch: string;
  /** Follows from `repoUrl` unless given. */
  readonly apiUrl?: string;
  readonly token?: string;
  /** For GitHub. It takes the token's place. */
  readonly app?: { readonly id: string | number; readonly privateKey: string };
  /** The app's own, for a host that takes Microsoft Entra's tokens. */
  readonly identity?: TokenCredential;
  /** For each request. */
  readonly timeoutMs?: number;
}

export interface Connection {
  readonly forge: Forge;
  readonly proposals: Proposals;
  readonly setup: Setup;
  /** How the repository is read. */
  readonly git: Access;
}

/** Proposals are made alike on every host, from these two. */
export interface HostConnection extends Omit<Connection, 'proposals'> {
  /** Its `apiUrl` is where the host serves Git, and its `accessHint` names the right to push. */
  readonly pushes: ClientOptions;
  readonly proposalCalls: ProposalCalls;
}
