import { z } from 'zod';
import type { Client } from './client.ts';
import { hasStatus } from './failure.ts';

/** What `trueup doctor` asks a Git host. No call leaves anything in the repository, and one with no answer throws. */
export interface Setup {
  /** The settings that give trueup a credential, if it has none. */
  readonly lacks?: string;
  /** What trueup needs to do and its credential may not. */
  missingRights(branch: string): Promise<MissingRight[]>;
  /** What it needs besides, to propose drift. */
  readonly missingProposalRights?: () => Promise<MissingRight[]>;
  /** What to change, if the host says that a red plan does not stop a merge. */
  readonly missingRule?: () => Promise<string | undefined>;
  /** Nothing, if the credential may not see them. */
  hooks(branch: string): Promise<Hook[] | undefined>;
  /** What a person clicks, in the host's own words. */
  readonly guide: {
    /** Where webhooks are set up. */
    readonly place: string;
    readonly events: readonly string[];
    /** The field that takes TRUEUP_WEBHOOK_SECRET. */
    readonly secret: string;
    /** The one choice that makes a body readable, where there is one. */
    readonly format?: { readonly field: string; readonly value: string };
    readonly switchOn: string;
    /** How to make the host send a delivery, from `place`. */
    readonly resend: string;
    /** Where to see how deliveries went, from `place`. */
    readonly log: string;
  };
}

export interface MissingRight {
  /** Such as "post statuses". */
  readonly to: string;
  readonly fix: string;
}

export interface Hook {
  /** That of another service may hold a secret. */
  readonly url: string;
  readonly isActive: boolean;
  /** Those of the guide's events that it does not send. */
  readonly missingEvents: readonly string[];
  /** What else is wrong with it, and what to change. */
  readonly faults?: readonly (readonly [message: string, edit: string])[];
  /** Makes the host send a delivery that changes nothing. Tells whether it will. */
  send(branch: string): Promise<boolean>;
}

const isDenied = (error: unknown) =>
  [403, 404].some((status) => hasStatus(error, status) && error.kind === 'denied');

export function unlessDenied<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (isDenied(error)) return undefined;
    throw error;
  });
}

export const isAllowed = async (call: Promise<unknown>): Promise<boolean> =>
  (await unlessDenied(call.then(() => true))) ?? false;

/** For a write that cannot succeed. A host checks the caller first, so to find fault with the content is to allow it. */
export async function mayAttempt(client: Client, route: string, parameters: Record<string, unknown>) {
  const attempt = client.call(route, parameters, z.never()).catch((error: unknown) => {
    if (!hasStatus(error, 422) || error.kind !== 'refused') throw error;
  });
  return isAllowed(attempt);
}

/** `labels` holds each event's label in the host's form, by its name in the API. */
export const missingEvents = (labels: Readonly<Record<string, string>>, events: readonly string[] | null) =>
  Object.entries(labels)
    .filter(([name]) => !events?.includes(name) && !events?.includes('*'))
    .map(([, label]) => label);
