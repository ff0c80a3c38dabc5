import { RISKS } from '../core/plan/change.ts';
import { sameText } from '../core/json/value.ts';
import { DEFAULT_POLICY, type Policy } from '../core/policy.ts';
import type { Report } from './diagnostics/report.ts';
import { substituter } from './expand/substitute.ts';
import { readVariables, type Variables } from './expand/variables.ts';
import { child, mapping, withNode, type Mapping, type Text } from './source/node.ts';
import type { ParsedFile } from './source/parse.ts';
import { startOf, type Place } from './source/place.ts';
import { isBlank, readFields } from './values/read.ts';
import { reportWrongType } from './values/wrong-type.ts';
import { fields, FLAG, LABELS, oneOf, TEXT, TEXTS } from './values/shapes.ts';
import { asWritten, fieldOf, textsIn, type Value } from './values/value.ts';
import { readWindows } from './windows.ts';

export const SETTINGS_FILE = 'trueup.yaml';

export interface Defaults {
  readonly subscription?: Text;
  readonly resourceGroup?: Text;
  readonly location?: Value;
  readonly tags?: Value;
  /** trueup.yaml could not be read in full, so a default that seems to be missing may not be. */
  readonly incomplete: boolean;
}

export interface Settings {
  readonly defaults: Defaults;
  readonly variables: Variables;
  readonly include: readonly Text[];
  readonly exclude: readonly Text[];
  /** Where it says that the path is built with Kustomize, if it does. */
  readonly kustomize?: Place;
  readonly removed?: Value;
  readonly policy: Policy;
  /** Of its key, or else of the file. */
  readonly policyPlace?: Place;
}

const DRIFT = ['correct', 'report', 'force'] as const;

export const SETTINGS_SHAPE = fields({
  defaults: fields({
    subscription: TEXT,
    resourceGroup: TEXT,
    location: TEXT,
    tags: { ...LABELS, ignoresCase: true },
  }),
  variables: { type: 'map', items: { type: 'any' } },
  include: TEXTS,
  exclude: TEXTS,
  kustomize: FLAG,
  removed: { type: 'map', items: oneOf('delete', 'forget'), ignoresCase: true },
  policy: fields({
    drift: oneOf(...DRIFT),
    maxDeletes: { type: 'number' },
    approve: { type: 'array', items: oneOf(...RISKS) },
    approvers: TEXTS,
    allowAuthor: FLAG,
    windows: { type: 'array', items: fields({ cron: TEXT, duration: TEXT, timeZone: TEXT }) },
  }),
});

export const NO_SETTINGS: Settings = {
  defaults: { incomplete: false },
  variables: { values: new Map(), incomplete: false },
  include: [],
  exclude: [],
  policy: DEFAULT_POLICY,
};

export function readSettings(parsed: ParsedFile, report: Report): Settings {
  const errorsBefore = report.errorCount;
  const root = rootOf(parsed, report);
  const isUnread = report.errorCount > errorsBefore;
  const variables = readVariables(child(root, 'variables'), report);
  const substitute = substituter(variables, report);
  const settings = readFields(substitute(withNode(root, 'variables', undefined)), SETTINGS_SHAPE, { report });
  // Blank means undeclared everywhere else. Here the resource would then be deleted as usual.
  const removed = child(root, 'removed');
  for (const [name, node] of removed?.type === 'mapping' ? removed.entries : [])
    if (isBlank(node))
      report.error('missing-field', node.place, `Say what becomes of ${name}: delete or forget.`);
  const [defaults, kustomize] = [fieldOf(settings, 'defaults'), fieldOf(settings, 'kustomize')];
  const incomplete = isUnread || settings.lossy === true;
  return {
    defaults: {
      subscription: asWritten(fieldOf(defaults, 'subscription')),
      resourceGroup: asWritten(fieldOf(defaults, 'resourceGroup')),
      location: fieldOf(defaults, 'location'),
      tags: fieldOf(defaults, 'tags'),
      incomplete: incomplete || defaults?.lossy === true,
    },
    variables: { ...variables, incomplete: incomplete || variables.incomplete },
    include: textsIn(fieldOf(settings, 'include')),
    exclude: textsIn(fieldOf(settings, 'exclude')),
    kustomize: kustomize?.json === true ? kustomize.place : undefined,
    removed: fieldOf(settings, 'removed'),
    policy: policyOf(fieldOf(settings, 'policy'), report),
    policyPlace: (child(root, 'policy') ?? root).place,
  };
}

function rootOf({ file, documents }: ParsedFile, report: Report): Mapping {
  let found: Mapping | undefined;
  for (const document of documents) {
    if ('fault' in document) {
      report.add({ severity: 'error', ...document.fault });
      continue;
    }
    const { root } = document;
    if (root.type === 'scalar' || root.type === 'list') reportWrongType(root, 'object', report);
    else if (root.type === 'mapping' && found)
      report.error(
        'syntax',
        root.place,
        `${SETTINGS_FILE} holds one document. Move this one to a file of its own, or remove the --- above it.`,
      );
    else if (root.type === 'mapping') found = root;
  }
  return found ?? mapping(startOf(file));
}

function policyOf(policy: Value | undefined, report: Report): Policy {
  const maxDeletes = fieldOf(policy, 'maxDeletes');
  if (maxDeletes && Number(maxDeletes.json) < 0)
    report.error(
      'bad-value',
      maxDeletes.place,
      'maxDeletes cannot be negative. Write 0 to hold every delete.',
    );
  const approve = textsIn(fieldOf(policy, 'approve'));
  const approvers = fieldOf(policy, 'approvers');
  const windows = readWindows(fieldOf(policy, 'windows'), report);
  return {
    drift: DRIFT.find((each) => sameText(fieldOf(policy, 'drift')?.json, each)) ?? DEFAULT_POLICY.drift,
    maxDeletes: Number(maxDeletes?.json ?? DEFAULT_POLICY.maxDeletes),
    approve: RISKS.filter((risk) => approve.some(({ text }) => sameText(text, risk))),
    ...(approvers && { approvers: textsIn(approvers).map(({ text }) => text) }),
    ...(windows.length > 0 && { windows }),
    allowAuthor: (fieldOf(policy, 'allowAuthor')?.json ?? DEFAULT_POLICY.allowAuthor) === true,
  };
}
