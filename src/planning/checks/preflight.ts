import { checkAgainstParent } from '../../catalog/checks/index.ts';
import { catalog, findKindById, kindOf } from '../catalog.ts';
import type { Change } from '../../core/plan/change.ts';
import { isError, type Finding } from '../../core/diagnostic.ts';
import { containerOf, GROUP_TYPE, idKey, isAtOrBelow, labelOf, nameOf, parentsOf } from '../../core/id.ts';
import { sameText, textAt, type JsonObject } from '../../core/json/value.ts';
import type { Question } from '../../core/resource-type.ts';
import { formatPath, parsePath, type Path } from '../../core/json/path.ts';
import { bodyOf, type LiveResult } from '../../core/live-result.ts';
import { creationBody } from '../../core/plan/request.ts';
import type { Resource } from '../../core/resource.ts';
import { idsIn } from '../../core/schema/walk.ts';
import { messageOf } from '../../reconcile/context.ts';
import type { AvailabilityCheck } from '../../reconcile/ports/availability.ts';

export interface PreflightTools {
  readonly availability: AvailabilityCheck;
  /** Reads a resource of a known kind, once however often it is asked. */
  readonly read: (id: string) => Promise<LiveResult>;
  /** Case-folded ids of all that is in Git. */
  readonly declared: ReadonlySet<string>;
  /** The same, and those on their way out, whose place a new resource may take. */
  readonly accountedFor: ReadonlySet<string>;
}

interface Subject {
  readonly resource: Resource;
  readonly change: Change;
  readonly live: JsonObject | undefined;
  /** Whether the change writes this path. What already matches is never questioned. */
  readonly writes: (path: Path) => boolean;
}

const makesAnew = ({ action }: Change) => action === 'create' || action === 'replace';

/** What live Azure has against a create, an update or a replacement, found without writing. */
export async function preflight(
  tools: PreflightTools,
  resource: Resource,
  change: Change,
  live: JsonObject | undefined,
): Promise<Finding[]> {
  const writes = (path: Path) => {
    const text = formatPath(path);
    const touches = (field: string) => text.startsWith(field) || (text !== '' && field.startsWith(text));
    return makesAnew(change) || change.fields.some((field) => touches(field.path));
  };
  const subject = { resource, change, live, writes };
  const checks = [missingTargets, collisions, objections].map((check) => check(tools, subject));
  return (await Promise.all(checks)).flat();
}

async function missingTargets({ read, declared }: PreflightTools, subject: Subject): Promise<Finding[]> {
  const { resource, change, writes } = subject;
  const kind = kindOf(resource);
  const isCreate = makesAnew(change);
  const container = isCreate && kind.type !== GROUP_TYPE ? containerOf(resource.id) : undefined;
  const targets = [
    ...(container === undefined ? [] : [{ value: container, path: [] }]),
    ...idsIn(kind.shape, isCreate ? creationBody(kind, resource) : resource.body).filter(({ path }) =>
      writes(path),
    ),
  ];

  const findings = targets.map(async ({ value, path }): Promise<Finding[]> => {
    // An id below a resource, such as a probe's, is checked as far as the nearest kind that can be read.
    const id = [value, ...parentsOf(value)].find(findKindById);
    const targetKind = findKindById(id ?? '');
    if (id === undefined || !targetKind || declared.has(idKey(id)) || isAtOrBelow(id, resource.id)) return [];
    const reading = await read(id);
    const label = labelOf({ id, kind: targetKind.name });
    if (reading.status === 'found') return [];
    if (reading.status === 'unknown')
      return [unchecked(resource, path, `whether ${label} exists`, reading.reason)];
    const message = `${label} is neither in Git nor in Azure. Declare it, or correct the name.`;
    return [{ severity: 'error', code: 'missing-target', message, id: resource.id, path }];
  });
  return (await Promise.all(findings)).flat();
}

async function collisions(
  { read, accountedFor }: PreflightTools,
  { resource, writes }: Subject,
): Promise<Finding[]> {
  const parentId = kindOf(resource).child?.inline && containerOf(resource.id);
  const parent = parentId === undefined ? undefined : bodyOf(await read(parentId));
  return parent
    ? checkAgainstParent(catalog, resource, parent, accountedFor).filter(({ path }) => writes(path))
    : [];
}

async function objections(
  { availability }: PreflightTools,
  { resource, change, live, writes }: Subject,
): Promise<Finding[]> {
  const kind = kindOf(resource);
  const body = creationBody(kind, resource);
  const findings = Object.entries(kind.write.availability ?? {}).map(
    async ([field, topics]): Promise<Finding[]> => {
      const path = parsePath(field) ?? [];
      const topic = makesAnew(change) ? topics.create : topics.update;
      const value = field === '' ? nameOf(resource.id) : textAt(body, field);
      // A name is not taken by the very resource that is being replaced.
      const isOwnName =
        change.action === 'replace' &&
        topics.isName &&
        (field === '' || sameText(value, textAt(live, field)));
      if (isOwnName || topic === undefined || value === '' || !writes(path)) return [];
      const question: Question = {
        topic,
        value,
        location: textAt(body, 'location') || textAt(live, 'location'),
      };
      try {
        const message = await availability.whyUnavailable(resource.id, question);
        return message === undefined
          ? []
          : [{ severity: 'error', code: 'not-available', message, id: resource.id, path }];
      } catch (error) {
        return [unchecked(resource, path, `whether ${value} is available`, messageOf(error))];
      }
    },
  );
  return (await Promise.all(findings)).flat();
}

function unchecked({ id }: Resource, path: Path, what: string, why: string): Finding {
  return {
    severity: 'warning',
    code: 'not-checked',
    message: `Azure could not be asked ${what}: ${why}`,
    id,
    path,
  };
}

export function withFindings(change: Change, findings: readonly Finding[]): Change {
  const errors = findings.filter(isError);
  if (errors.length === 0) return change;
  return {
    ...change,
    action: 'blocked',
    reason: errors.map(({ message }) => message).join(' '),
    request: undefined,
  };
}
