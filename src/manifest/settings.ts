import { RISKS } from '../core/plan/change.ts';
import type { Path } from '../core/json/path.ts';
import { sameText } from '../core/json/value.ts';
import { DEFAULT_POLICY, type Policy } from '../core/policy.ts';
import { DRIFT_MODES } from '../core/resource.ts';
import { Report } from './diagnostics/report.ts';
import { substituter } from './expand/substitute.ts';
import { readVariables, type Variables } from './expand/variables.ts';
import { readRules, RULE_SHAPE } from './rules/read.ts';
import { mergeNodes } from './source/merge.ts';
import {
  child,
  itemsOf,
  mapping,
  textIn,
  without,
  type Mapping,
  type Node,
  type Text,
} from './source/node.ts';
import type { ParsedFile } from './source/parse.ts';
import { startOf, type Place } from './source/place.ts';
import { isBlank, readFields, readValue } from './values/read.ts';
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

/** A folder, and the commit that it is pinned to. */
export interface Include extends Text {
  readonly commit?: Text;
}

/** A trueup.yaml, or a file that one extends. */
export interface SettingsFile {
  readonly path: string;
  readonly root: Mapping;
  readonly extends?: Text;
  readonly include: readonly Include[];
  readonly exclude: readonly Text[];
  readonly hasErrors: boolean;
}

export interface Settings {
  /** trueup.yaml, the file that it extends, and so on. */
  readonly chain: readonly SettingsFile[];
  /** Where `extends` leads, also if nothing is there. */
  readonly extended: readonly string[];
  /** What the chain says together, with no variable replaced. */
  readonly merged?: Mapping;
  readonly defaults: Defaults;
  readonly variables: Variables;
  readonly include: readonly Include[];
  readonly exclude: readonly Text[];
  /** Where it says that the path is built with Kustomize, if it does. */
  readonly kustomize?: Place;
  readonly removed?: Value;
  readonly policy: Policy;
}

const DRIFT = [...DRIFT_MODES, 'force'] as const;

/** An entry of `include` is this, or the path alone. */
export const PIN_SHAPE = fields({ path: TEXT, commit: TEXT });

export const SETTINGS_SHAPE = fields({
  extends: TEXT,
  defaults: fields({
    subscription: TEXT,
    resourceGroup: TEXT,
    location: TEXT,
    tags: { ...LABELS, ignoresCase: true },
  }),
  variables: { type: 'map', items: { type: 'any' } },
  include: { type: 'array', items: { type: 'any' } },
  exclude: TEXTS,
  kustomize: FLAG,
  removed: { type: 'map', items: oneOf('delete', 'forget'), ignoresCase: true },
  policy: fields({
    drift: oneOf(...DRIFT),
    maxDeletes: { type: 'number' },
    maxProposals: { type: 'number' },
    approve: { type: 'array', items: oneOf(...RISKS) },
    approvers: TEXTS,
    allowAuthor: FLAG,
    windows: { type: 'array', items: fields({ cron: TEXT, duration: TEXT, timeZone: TEXT }) },
    rules: { type: 'array', items: RULE_SHAPE },
  }),
});

const INHERITED = ['defaults', 'variables', 'policy'];
const NOT_INHERITED = Object.keys(SETTINGS_SHAPE.fields).filter((key) => !INHERITED.includes(key));

export const NO_SETTINGS: Settings = {
  chain: [],
  extended: [],
  defaults: { incomplete: false },
  variables: { values: new Map(), incomplete: false },
  include: [],
  exclude: [],
  policy: DEFAULT_POLICY,
};

/** Reads what says where the other files are, which can therefore use only this file's variables. */
export function readSettingsFile(path: string, parsed: ParsedFile, report: Report): SettingsFile {
  const errorsBefore = report.errorCount;
  const root = rootOf(parsed, report);
  // Whatever is wrong with the variables is told when they are read together with the inherited ones.
  const [unheard, early] = [new Report(), new Report()];
  const variables = readVariables(child(root, 'variables'), unheard);
  const written = (key: string, to: Report) => {
    const node = child(root, key);
    return node && substituter(variables, to)(node);
  };
  const base = asWritten(readValue(written('extends', early), TEXT, { report }));
  const include = includesIn(written('include', early), report);
  const hint = child(root, 'extends') ? ' extends and include see only the variables of their own file.' : '';
  for (const problem of early.problems)
    report.add(problem.code === 'unset-variable' ? { ...problem, message: problem.message + hint } : problem);
  const exclude = textsIn(readValue(written('exclude', unheard), TEXTS, { report: unheard }));
  return { path, root, extends: base, include, exclude, hasErrors: report.errorCount > errorsBefore };
}

function includesIn(list: Node | undefined, report: Report): Include[] {
  if (list?.type !== 'list') readValue(list, TEXTS, { report });
  return itemsOf(list).flatMap((item) => {
    if (item.type !== 'mapping') return asWritten(readValue(item, TEXT, { report })) ?? [];
    const entry = readFields(item, PIN_SHAPE, { report });
    const path = asWritten(fieldOf(entry, 'path'));
    if (entry.lossy) return [];
    if (!path) report.error('missing-field', item.place, 'Say which folder to include: add path.');
    // Blank means undeclared everywhere else. Here the folder would then follow the branch.
    const { place } = item.entries.get('commit') ?? {};
    const { text = '' } = asWritten(fieldOf(entry, 'commit')) ?? {};
    return path ? { ...path, commit: place && { text: text.trim().toLowerCase(), place } } : [];
  });
}

/** `bases` are the file that `own` extends, the one that that extends, and so on. */
export function readSettings(
  own: SettingsFile,
  bases: readonly SettingsFile[],
  report: Report,
): Omit<Settings, 'extended'> {
  const chain = [own, ...bases];
  // Merged before any variable is replaced, so that a base's value follows a variable that we override.
  const root = [own.root, ...bases.map((base) => without(base.root, NOT_INHERITED))].reduceRight(
    (base, top) => mergeNodes(SETTINGS_SHAPE, base, top),
  );
  const variables = readVariables(child(root, 'variables'), report);
  const isUnread = chain.some(({ hasErrors }) => hasErrors) || chain.at(-1)?.extends !== undefined;
  const known = { ...variables, incomplete: isUnread || variables.incomplete };
  const substitute = substituter(known, report);
  const rest = substitute(without(root, ['variables', 'extends', 'include']));
  const settings = readFields(rest, SETTINGS_SHAPE, { report });
  // Blank means undeclared everywhere else. Here the resource would then be deleted as usual.
  const removed = child(root, 'removed');
  for (const [name, node] of removed?.type === 'mapping' ? removed.entries : [])
    if (isBlank(node))
      report.error('missing-field', node.place, `Say what becomes of ${name}: delete or forget.`);
  const [defaults, kustomize] = [fieldOf(settings, 'defaults'), fieldOf(settings, 'kustomize')];
  const rules = readRules(fieldOf(settings, 'policy', 'rules'), { variables: known, substitute, report });
  const incomplete = isUnread || settings.lossy === true;
  return {
    chain,
    merged: root,
    defaults: {
      subscription: asWritten(fieldOf(defaults, 'subscription')),
      resourceGroup: asWritten(fieldOf(defaults, 'resourceGroup')),
      location: fieldOf(defaults, 'location'),
      tags: fieldOf(defaults, 'tags'),
      incomplete: incomplete || defaults?.lossy === true,
    },
    variables: { ...variables, incomplete: incomplete || variables.incomplete },
    include: own.include,
    exclude: textsIn(fieldOf(settings, 'exclude')),
    kustomize: kustomize?.json === true ? kustomize.place : undefined,
    removed: fieldOf(settings, 'removed'),
    policy: { ...policyOf(fieldOf(settings, 'policy'), report), ...(rules.length > 0 && { rules }) },
  };
}

/** A rule, or the `policy` key of the file that decides a field, or else of the first that has one. */
export function placeOfPolicy({ chain }: Settings, path: Path): Place | undefined {
  const [field, below] = path.filter((segment) => segment !== 'policy');
  const rule = chain
    .flatMap(({ root }) => itemsOf(child(root, 'policy', 'rules')))
    .find((each) => typeof below === 'object' && textIn(child(each, 'name')) === below.entry);
  if (rule) return rule.place;
  const policies = chain.flatMap(({ root }) => root.entries.get('policy') ?? []);
  const decisive = policies.find(
    (each) => each.type !== 'mapping' || (typeof field === 'string' && each.entries.has(field)),
  );
  return (decisive ?? policies[0] ?? chain[0]?.root)?.place;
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
  const maxProposals = fieldOf(policy, 'maxProposals');
  if (maxProposals && Number(maxProposals.json) < 0)
    report.error('bad-value', maxProposals.place, 'maxProposals cannot be negative. Write 0 to open none.');
  const approve = textsIn(fieldOf(policy, 'approve'));
  const approvers = fieldOf(policy, 'approvers');
  const windows = readWindows(fieldOf(policy, 'windows'), report);
  return {
    drift: DRIFT.find((each) => sameText(fieldOf(policy, 'drift')?.json, each)) ?? DEFAULT_POLICY.drift,
    maxDeletes: Number(maxDeletes?.json ?? DEFAULT_POLICY.maxDeletes),
    ...(maxProposals && { maxProposals: Number(maxProposals.json) }),
    approve: RISKS.filter((risk) => approve.some(({ text }) => sameText(text, risk))),
    ...(approvers && { approvers: textsIn(approvers).map(({ text }) => text) }),
    ...(windows.length > 0 && { windows }),
    allowAuthor: (fieldOf(policy, 'allowAuthor')?.json ?? DEFAULT_POLICY.allowAuthor) === true,
  };
}
