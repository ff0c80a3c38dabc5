import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import { forbiddenEdits } from '../../core/plan/edits.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { indexById } from '../../core/plan/order.ts';
import { idKey, labelOf } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import { parsePath } from '../../core/json/path.ts';
import { loosenings, type Policy } from '../../core/policy.ts';
import {
  foldersToRead,
  isManifestFile,
  loadDesiredState,
  SETTINGS_FILE,
  type DesiredState,
} from '../../manifest/index.ts';
import type { Preview, Problem } from '../../report/preview.ts';
import type { Context } from '../context.ts';
import { POLICY } from '../../planning/approval-rules.ts';
import type { Forge } from '../ports/forge.ts';
import type { Revision } from '../ports/source.ts';
import type { Desired } from '../store/snapshots.ts';
import { readHead } from '../store/tables.ts';
import { compareWithAzure } from './compare-with-base.ts';
import { mergeTrees, type MergedTree } from '../../manifest/merge-trees.ts';

export interface Proposal {
  readonly ancestor: Revision;
  readonly base: Revision;
  readonly head: Revision;
  /** Whether Azure may be read for it, under the policy of the base. */
  readonly isTrusted: (policy: Policy) => Promise<boolean>;
}

/** What merging a head into the base would do. It reads no secret, and writes nothing. */
export async function examine(
  context: Context,
  forge: Forge,
  proposal: Proposal,
): Promise<{ preview: Preview; policy?: Policy }> {
  const { path, subscription } = context.deployment;
  const merged = await mergeTrees(proposal, await relevance(context, proposal));
  if (merged.changed.length === 0) return { preview: { type: 'untouched' } };
  if (merged.conflicts.length > 0) return { preview: { type: 'conflict', files: merged.conflicts } };

  const { base, policy } = await baseOf(context, proposal.base);
  const estate = await loadDesiredState(merged, {
    path,
    subscription,
    previousFiles: base.files,
    previousValues: base.precedents,
  });
  const settingsFile = path === '.' ? SETTINGS_FILE : `${path}/${SETTINGS_FILE}`;
  const ours = new Set([
    settingsFile,
    ...base.files,
    ...estate.files,
    ...estate.diagnostics.map(({ file }) => file),
  ]);
  const isAlike = !estate.diagnostics.some(isError) && sameJson(estate.resources, base.resources);
  if (isAlike && !merged.changed.some((file) => ours.has(file))) return { preview: { type: 'untouched' } };

  const view = viewOf(forge, proposal.head.commit, merged, estate, settingsFile);
  if (estate.diagnostics.some(isError))
    return { preview: { type: 'invalid', problems: view.problems(estate.diagnostics) } };

  if (!(await proposal.isTrusted(policy))) {
    const edits = forbiddenEdits(estate.catalog, base.resources, estate.resources).map(estate.explain);
    const problems = view.problems([...estate.diagnostics, ...edits]);
    return {
      preview:
        edits.length > 0
          ? { type: 'invalid', problems }
          : { type: 'offline', problems, concerns: concernsOf(base, estate, policy) },
    };
  }

  const { caused, alreadyInBase, findings, departed } = await compareWithAzure(context, base, estate, policy);
  const preview: Preview = {
    type: 'planned',
    problems: view.problems([...estate.diagnostics, ...findings.map(estate.explain)]),
    caused: caused.map((entry) => ({ ...entry, urlOf: (field) => view.urlOf(entry.change.id, field) })),
    alreadyInBase,
    resources: [...estate.resources, ...departed],
    refusedApprovals: [],
  };
  return { preview, policy };
}

/** Whether a file could be one of this deployment's manifests, on either side. */
async function relevance(
  { deployment }: Context,
  { base, head }: Proposal,
): Promise<(entry: TreeEntry) => boolean> {
  const folders = [
    deployment.path,
    ...(await foldersToRead(base, deployment)),
    ...(await foldersToRead(head, deployment)),
  ];
  const isInside = (file: string) =>
    folders.some(
      (folder) => folder === '.' || `${file}/`.startsWith(`${folder}/`) || folder.startsWith(`${file}/`),
    );
  return ({ path, type }) => isInside(path) && (type !== 'file' || isManifestFile(path));
}

/** The base as the engine has it, or would. While the base has errors, the last good commit stands for it. */
async function baseOf(
  { state, deployment }: Context,
  revision: Revision,
): Promise<{ base: Desired; policy: Policy }> {
  const head = await readHead(state);
  const inForce = await state.snapshots.get(head.snapshot);
  const { commit } = revision;
  const load = async (): Promise<Desired> => {
    const estate = await loadDesiredState(revision, {
      path: deployment.path,
      subscription: deployment.subscription,
    });
    if (!estate.diagnostics.some(isError)) return { ...estate, commit, precedents: estate.previousValues };
    return inForce ?? { ...estate, commit, resources: [], files: [], precedents: {} };
  };
  const base = inForce?.commit === commit ? inForce : await load();
  return { base, policy: head.policy ?? base.policy };
}

/** What would need an approval, as far as that can be told without Azure. */
function concernsOf(base: Desired, estate: DesiredState, policy: Policy): string[] {
  const [before, after] = [indexById(base.resources), indexById(estate.resources)];
  const isEdited = ({ id }: { id: string }) =>
    before.has(idKey(id)) && !sameJson(before.get(idKey(id)), after.get(idKey(id)));
  return [
    ...base.resources
      .filter(({ id }) => !after.has(idKey(id)))
      .map((resource) => `${labelOf(resource)} leaves Git.`),
    ...estate.resources
      .filter((resource) => resource.lifecycle.replace && isEdited(resource))
      .map((resource) => `${labelOf(resource)} may be replaced.`),
    ...estate.resources
      .filter(({ id, lifecycle }) => lifecycle.exclusive && !before.get(idKey(id))?.lifecycle.exclusive)
      .map((resource) => `${labelOf(resource)} becomes exclusive.`),
    ...(policy.approve.length > 0 ? estate.resources.filter(isEdited) : []).map(
      (resource) => `${labelOf(resource)} changes, which policy.approve may hold.`,
    ),
    ...loosenings(policy, estate.policy).map(({ path }) => `It loosens ${path}.`),
  ];
}

/** Points at the head's own lines, which are the ones that its author sees. */
function viewOf(
  forge: Forge,
  commit: string,
  merged: MergedTree,
  estate: DesiredState,
  settingsFile: string,
) {
  const changed = new Set(merged.changed);
  const declared = indexById(estate.resources);
  const urlAt = (file: string, line: number) => {
    const inHead = merged.lineInHead(file, line);
    return inHead === undefined ? undefined : forge.lineUrl(commit, file, inHead);
  };
  return {
    /** Warnings in files that it does not touch are not this pull request's. */
    problems: (diagnostics: readonly Diagnostic[]): Problem[] =>
      diagnostics
        .filter((diagnostic) => isError(diagnostic) || changed.has(diagnostic.file))
        .map((diagnostic) => {
          const { file, line, frame } = diagnostic;
          const shift = (merged.lineInHead(file, line) ?? line) - line;
          return {
            ...diagnostic,
            line: line + shift,
            frame: frame && { ...frame, firstLine: frame.firstLine + shift },
            url: urlAt(file, line),
          };
        }),
    urlOf(id: string, field: string): string | undefined {
      if (id === POLICY.id) return urlAt(settingsFile, 1);
      if (!declared.has(idKey(id))) return undefined;
      const { file, line } = estate.locate(id, parsePath(field) ?? []);
      return urlAt(file, line);
    },
  };
}
