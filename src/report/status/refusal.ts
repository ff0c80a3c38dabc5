import { nameOf } from '../../core/id.ts';
import type { Step } from './model.ts';

const ARM_ID = /\/subscriptions\/[^\s'"`,;]*\/([^\s'"`,;/]+)/gi;
const REFUSED_CLIENT =
  /The client '[^']*' with object id '[^']*' does not have authorization to perform action/;
/** `Code: text`, at the start or after words of ours. */
const CODE = /(?:^|[:.] )((?:[A-Z]+[a-z\d]+){2,}[A-Z]*|Forbidden|Conflict|Canceled|Unauthorized): /;
const WORD = /[\w-]+/g;
const REGISTER = /\baz provider register( --[a-z]+ [\w.-]*\w)+/;

/** Ids would bury the rest, so only a resource's last name stays, and nothing of our own identity. */
export const withShortIds = (text: string): string =>
  text.replace(ARM_ID, '$1').replace(REFUSED_CLIENT, 'No right to');

const NOTHING_TO_DO = 'It usually passes by itself.';

/** By Azure's error code. The first that fits counts. */
const CAUSES: readonly (readonly [code: RegExp, cause: string, next: string, command?: string])[] = [
  [
    /DenyAssignment/,
    'A deny assignment forbids it.',
    'Ask whoever owns the stack or managed application that set it.',
  ],
  [
    /^ForbiddenBy(Firewall|Connection)/,
    "The vault's firewall keeps trueup out.",
    "Let the app through in the vault's network settings.",
  ],
  [
    /AuthorizationFailed|^Forbidden/,
    "trueup's identity lacks a right.",
    'A new role takes some minutes to work. For the one that is missing, run',
    'trueup doctor',
  ],
  [
    /Authentication|^Unauthorized/,
    'Azure does not accept the sign-in.',
    'To check the identity, run',
    'trueup doctor',
  ],
  [
    /DisallowedByPolicy/,
    'An Azure policy forbids it.',
    'Make the manifest comply and push, or have the policy exempt it.',
  ],
  [/^Missing\w*Registration/, 'Its resource provider is still being registered.', NOTHING_TO_DO],
  [/^SecretDisabled/, 'A secret that it needs is disabled.', 'Enable the secret in Key Vault.'],
  [
    /^SubscriptionNotFound/,
    'The subscription is not found, or trueup has no role in it yet.',
    'To check, run',
    'trueup doctor',
  ],
  [/^(ReadOnly)?DisabledSubscription/, 'The subscription is disabled.', 'Have its owner enable it again.'],
  [/Throttl|TooManyRequests/, 'Azure is limiting the rate of requests.', NOTHING_TO_DO],
  [
    /Quota|Limit(Reached|Exceeded)/,
    'A quota is used up.',
    'Ask Azure for more, free some, or ask for less in Git.',
  ],
  [
    /SkuNotAvailable|AllocationFail|Capacity|OfferRestricted/,
    'Azure does not offer this size there at present.',
    'Choose another size, zone or region in Git.',
  ],
  [/^ScopeLocked/, 'A lock protects it.', 'Remove the lock, or take the change back in Git.'],
  [
    /Busy|AnotherOperation|InProgress|NotProvisioned|NotReady|^RetryableError|EtagMismatch/,
    'Azure is busy with another operation on it.',
    NOTHING_TO_DO,
  ],
  [
    /Already(Taken|Exists|InUse)|NameNotAvailable|^DnsRecordInUse/,
    'Its name is taken.',
    'Choose another name in Git.',
  ],
  [
    /InUse|CannotBeDeleted|^CannotDelete|DeletionBlocked/,
    'Something still uses it.',
    'Remove or detach that first, or restore the manifest.',
  ],
  [
    /NotFound$|^InvalidResourceReference/,
    'Something that it needs does not exist.',
    'Create that, or correct the name in Git.',
  ],
  [
    /Internal.*Error|Time(d)?out|Unavailable$|^BadGateway/i,
    'Azure has a fault of its own.',
    `${NOTHING_TO_DO} If it lasts, look at Service Health in the portal.`,
  ],
];

export interface Refusal {
  /** In our words, and the same for every resource that it befalls. */
  readonly cause: string;
  /** In Azure's, unless they are the cause. */
  readonly said?: string;
  readonly next?: Step;
}

/** Makes sense of why a request failed. */
export function explainRefusal(reason: string): Refusal {
  const said = withShortIds(reason);
  const code = CODE.exec(said)?.[1];
  // Some providers say it under a code of their own.
  const register = REGISTER.exec(reason)?.[0];
  if (register !== undefined) {
    const [why, next] = [
      said.replace(` Run: ${register}`, ''),
      { text: 'To register it, run', command: register },
    ];
    // Without a code, the words are ours already.
    if (code === undefined) return { cause: why, next };
    return { cause: 'Its resource provider is not registered in the subscription.', said: why, next };
  }
  if (code === undefined) return { cause: said };
  const [, cause, text, command] = CAUSES.find(([codes]) => codes.test(code)) ?? [];
  const inWords = code.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ').toLowerCase();
  return {
    cause: cause ?? `Azure refused: ${inWords}.`,
    said,
    next: text === undefined ? undefined : { text, command },
  };
}

/** What stays the same from one try, and from one resource, to the next. */
export function gistOf(reason: string, id: string): string {
  const { cause, said = cause, next } = explainRefusal(reason);
  // A code that we do not know may stand for many causes, which only Azure's words tell apart.
  if (next) return cause;
  const ofName = new Set(nameOf(id).match(WORD));
  return said.replace(WORD, (word) => (ofName.has(word) || /\d/.test(word) ? '' : word));
}

/** The cause, and then Azure's words. */
export function describeRefusal(reason: string): string {
  const { cause, said } = explainRefusal(reason);
  return said === undefined ? cause : `${cause} ${said}`;
}
