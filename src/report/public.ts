import type { Finding } from '../core/diagnostic.ts';
import { KNOWN_AFTER_APPLY } from '../core/diff/index.ts';
import { parentOf } from '../core/id.ts';
import { formatPath, parsePath, type Path, valueAtPath } from '../core/json/path.ts';
import { isList, isObject, own, type Json } from '../core/json/value.ts';
import { CONNECTION_SECRET, type Change, type Difference } from '../core/plan/change.ts';
import { isLookup, isSecretRef } from '../core/resource.ts';
import type { Page } from './html/page.ts';
import type { Result } from './markdown/outcome.ts';
import type { Git, Plan, Preview, PreviewedChange } from './preview.ts';
import type { Field, ResourceStatus } from './status/model.ts';

// What may be said where anyone can read it. Each function builds its result anew, from our own words and from
// Git, so a field that is added elsewhere stays private until it is added here. No free text gets through.

const UNNAMED = '(not in Git)';
const NOT_SHOWN = '(not shown)';

/** The subscription is a setting, which Git need not show. */
const withoutSubscription = (text: string) => text.replace(/^\/subscriptions\/[^/]+/i, '/subscriptions/…');

/** An id, less each name that Git has not given. */
export function publicId(id: string, git: Git): string {
  // What is no ARM id is a file, such as the one that holds the policy.
  if (!id.startsWith('/') || (git.now(id) ?? git.before(id))) return withoutSubscription(id);
  const parent = parentOf(id);
  const named =
    parent === undefined ? withoutSubscription(id) : publicId(parent, git) + id.slice(parent.length);
  return named.replace(/[^/]+$/, UNNAMED);
}

const valueIn = (declared: ReturnType<Git['now']>, path: Path) =>
  valueAtPath(declared?.body, path) ?? valueAtPath(declared?.initial, path);

function asWritten(value: Json): Json {
  if (isSecretRef(value)) return `(secret ${value.secret})`;
  if (isLookup(value)) return KNOWN_AFTER_APPLY;
  if (isList(value)) return value.map(asWritten);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asWritten(inner)]));
  return typeof value === 'string' ? withoutSubscription(value) : value;
}

/** The value is Git's own, since the one to be sent may hold live entries. A path ends where Git's part of it does. */
export function publicField(id: string, field: Field, git: Git): Field {
  if (field.path === CONNECTION_SECRET) return { path: field.path, to: field.to };
  const path = parsePath(field.path);
  if (!path) return { path: '' };
  const [now, before] = [git.now(id), git.before(id)];
  const known = path
    .filter((_, at) => [now, before].some((side) => valueIn(side, path.slice(0, at + 1)) !== undefined))
    .map((segment) =>
      typeof segment === 'object' ? { entry: withoutSubscription(segment.entry) } : segment,
    );
  if (known.length < path.length)
    return { path: `${formatPath(known)}…`, to: field.to === undefined ? undefined : UNNAMED };
  const value = valueIn(now, path);
  return { path: formatPath(known), to: value === undefined ? undefined : asWritten(value) };
}

/** The clauses that follow from Git alone. One that is reworded elsewhere is merely left out. */
const FROM_GIT = [
  /what it holds would be lost for good/,
  /the connection secret [\w-]+ would point at it/,
  /it opens SSH to the internet/,
  /its risk is \w+, and policy\.approve holds from \w+ up/,
  /it is one of more deletes than policy\.maxDeletes/,
  /it loosens policy\.[\w.[\]-]*[\w\]](, policy\.[\w.[\]-]*[\w\]])*/,
  /the rule [\w-]+ holds it/,
  /^Azure cannot rename: this makes a new, empty one/,
  /^\S+ is made again only after an approval of its own/,
  /it lets an outside issuer act as [^\s,]+/,
];

const WELL_KNOWN = ['Owner', 'User Access Administrator', 'Role Based Access Control Administrator'];
const GRANT = /it grants (.*) to ((?:\S+ of )?\S+) on (\S+), and with it the right to assign roles/;

/** Git names the principal and the scope. A custom role may have its name from Azure. */
function publicGrantIn(text: string): string[] {
  const [, role = '', whom, scope] = GRANT.exec(text) ?? [];
  if (whom === undefined || scope === undefined) return [];
  const name = WELL_KNOWN.includes(role) ? role : 'a role that can assign roles';
  return [`it grants ${name} to ${whom} on ${scope.replace(/^Subscription\/.*/, 'the subscription')}`];
}

const publicClausesIn = (text = '') => [
  ...FROM_GIT.flatMap((clause) => clause.exec(text)?.[0] ?? []),
  ...publicGrantIn(text),
];

function publicChange({ id, kind, action, risk, fields, notes, steps = [] }: Change, git: Git): Change {
  const shown = fields.map((field): Difference => ({
    ...publicField(id, field, git),
    risk: field.risk,
    restarts: field.restarts,
    isNotable: field.isNotable,
    refusal: field.refusal === undefined ? undefined : 'It cannot change.',
  }));
  return {
    id: publicId(id, git),
    kind,
    action,
    risk,
    fields: action === 'create' ? shown.filter(({ to }) => to !== UNNAMED) : shown,
    unapplied: [],
    notes: [
      ...notes.flatMap(publicClausesIn),
      ...(steps.length > 1 ? [`It takes ${steps.length} steps.`] : []),
    ],
  };
}

const WAITS = {
  obstacle: 'It would wait for another change, which a person has to see to first.',
  pause: 'It is paused.',
  window: 'It causes a restart, so it waits for a window.',
  observe: 'TRUEUP_MODE is observe, so it will not be applied.',
};

function publicEntry(entry: PreviewedChange, git: Git): PreviewedChange {
  const { change, approvalNeeded: needed, waits, isReleased, urlOf } = entry;
  return {
    change: publicChange(change, git),
    approvalNeeded: needed && {
      fingerprint: needed.fingerprint,
      approvedBy: needed.approvedBy,
      reason: publicClausesIn(needed.reason).join(', and ') || undefined,
    },
    waits: waits && { for: waits.for, reason: WAITS[waits.for] },
    isReleased,
    urlOf,
    ...publicTakes(entry, git),
  };
}

const FINDINGS: Readonly<Record<string, string>> = {
  'forbidden-edit': 'Azure would refuse this change.',
  'no-effect': 'An edit to this resource changes nothing in Azure.',
  'doubtful-edit': 'Azure may refuse this change, or it may do more than is meant.',
  'missing-target': 'What this refers to was not found.',
  'not-available': 'Azure does not offer this, or it is taken.',
  'not-checked': 'This could not be checked against Azure.',
  'azure-policy': 'An Azure Policy denies this change.',
  'azure-policy-modifies': 'An Azure Policy will change a value of this resource.',
  'missing-right': 'The identity that writes lacks a right for this change.',
  quota: 'A quota has no room for this change.',
};

/** For what was found by reading Azure: where it is, and of what sort. */
export function publicFinding({ severity, code, id, path, inPublic }: Finding): Finding {
  return {
    severity,
    code,
    id,
    path,
    message: own(FINDINGS, code) ?? 'A check against Azure objects to this.',
    ...inPublic,
  };
}

function publicPlan(plan: Plan): Plan {
  const { git, problems } = plan.fromGit;
  const withId = (id: string) => publicId(id, git);
  return {
    type: 'planned',
    isPublic: true,
    fromGit: plan.fromGit,
    problems,
    caused: plan.caused.map((entry) => publicEntry(entry, git)),
    alreadyInBase: [],
    resources: plan.resources
      .filter(({ id }) => git.now(id) ?? git.before(id))
      .map(({ id, kind, dependsOn }) => ({ id: withId(id), kind, dependsOn: dependsOn.map(withId) })),
    refusedApprovals: plan.refusedApprovals,
    needsApprovers: plan.needsApprovers,
  };
}

export function publicPreview(preview: Preview): Preview {
  switch (preview.type) {
    case 'planned':
      return publicPlan(preview);
    case 'error':
      return { type: 'error', reason: "The reason is in the app's log." };
    // Azure has not been read for these.
    case 'untouched':
    case 'conflict':
    case 'invalid':
    case 'offline':
      return preview;
  }
}

/** Files, lines and commits are Git's own. */
function publicStatus(resource: ResourceStatus, git: Git): ResourceStatus {
  const { id, kind, phase, outlook, fingerprint, action, retry, source } = resource;
  const { stopped, pause, drift, proposal, isObserved, isUndeclared, isTakeover } = resource;
  const named = (each: string) => publicId(each, git);
  return {
    ...{ id: named(id), kind, phase, outlook, fingerprint, action, retry, source },
    ...{ isObserved, isUndeclared, isTakeover, ...publicTakes(resource, git) },
    stopped: stopped && { id: named(stopped.id), isCause: stopped.isCause },
    pause: pause && { of: pause.of },
    drift: drift && { since: drift.since },
    proposal: proposal && { state: proposal.state, number: proposal.number, url: proposal.url },
  };
}

/** What its kind always takes along, and the children that Git has named. */
const publicTakes = ({ loses, takes }: Pick<ResourceStatus, 'loses' | 'takes'>, git: Git) => ({
  loses,
  takes: takes
    ?.filter(({ id }) => git.now(id) ?? git.before(id))
    .map(({ id, kind }) => ({ id: publicId(id, git), kind })),
});

export const publicResult = ({ id, kind, action, result, status }: Result, git: Git): Result => ({
  id: publicId(id, git),
  kind,
  action,
  result,
  status: status && publicStatus(status, git),
});

const reversed = ({ path, from, to }: Field): Field => ({ path, from: to, to: from });

/** `hasValues` tells whether `git` is that of the page's own commit. */
export function publicPage(page: Page, git: Git, hasValues: boolean): Page {
  const { name, branch, mode } = page.deployment;
  const fieldsOf = (id: string | null, fields: readonly Field[]) =>
    hasValues && id !== null && (git.now(id) ?? git.before(id))
      ? fields.map((field) => ({
          ...publicField(id, field, git),
          from: field.path ? NOT_SHOWN : undefined,
          why: field.why,
        }))
      : [];
  return {
    scope: 'commit',
    isPublic: true,
    deployment: { name, branch, mode },
    tip: page.tip,
    inForce: page.inForce,
    staleSince: page.staleSince,
    pause: page.pause && {},
    unreachable: page.unreachable && '',
    hasApprovalKey: page.hasApprovalKey,
    state: page.state,
    // These are of the manifests alone.
    diagnostics: page.diagnostics,
    resources: page.resources.map((resource) => ({
      ...publicStatus(resource, git),
      fields: fieldsOf(resource.id, resource.fields ?? []),
      dependsOn: [],
    })),
    history: {
      cursor: page.history.cursor,
      events: page.history.events.map(({ time, event, id, kind, commit, pull, fields }) => ({
        time,
        event,
        id: id && publicId(id, git),
        kind,
        commit,
        pull,
        by: null,
        detail: null,
        // Drift goes from Git's value to Azure's.
        fields: event === 'drift' ? fieldsOf(id, fields.map(reversed)).map(reversed) : fieldsOf(id, fields),
      })),
    },
  };
}
