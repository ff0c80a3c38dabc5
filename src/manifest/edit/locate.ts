import { isAlias } from 'yaml';
import { memoize } from '../../core/memoize.ts';
import type { Resource } from '../../core/resource.ts';
import { ASSOCIATION } from '../dialects/association.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { isBelow } from '../discover/paths.ts';
import type { Keys } from './changes.ts';
import { NotEditable, type Line } from './refusal.ts';
import type { Repository } from './repository.ts';
import { chainOf, slotUnder, Source, textOf, type Slot } from './source.ts';

/** Where a value is written, in a native manifest that is the deployment's own. */
export interface Written {
  readonly source: Source;
  readonly slot: Slot;
  readonly manifest: Slot;
}

const REASONS = {
  pinned: 'It is written in a pinned folder. Change it there, and move the pin.',
  variable:
    'It comes from a variable or an expression. Change the value there, or write this one as a literal.',
  defaults:
    "It comes from the defaults, which other resources share. Change it there, or set it in this resource's own manifest.",
  module: 'It is written in a module. Change it there for every instance, or add a Patch for this resource.',
  loop: 'It is written in a loop. Change it there for every item, or add a Patch for this resource.',
  kustomize: 'Kustomize makes it. Change the kustomization or its patch.',
  dialect: 'It is written in another dialect, and only trueup/v1 is edited. Change it by hand.',
  association: 'An association declares it. Change or remove that.',
  shared:
    "It is written outside this deployment's path, where others may use it too. Change it there, or add a Patch for this resource.",
  alias:
    'It is an alias of an anchor that other values share. Change the anchor, or write this one as a literal.',
  implied: 'trueup fills it in, as the manifest leaves it out. Set it there.',
  unknown: 'It is not written in a manifest that is a plain file. Change it by hand.',
};

const TEMPLATE = /(?<!\$)\$\{/;

const fieldOf = (slot: Slot, name: string) => textOf(slotUnder(slot, name)?.node);

/** Throws unless the value is the resource's own to edit. `[]` is the resource's name, which a variable may give. */
export type Locate = (resource: Resource, keys: Keys) => Promise<Written>;

/** It keeps the syntax tree of each file that it has read. */
export function locatorIn({ tree, desired, inputs }: Repository): Locate {
  const sourceOf = memoize(async (path: string) => {
    const [bytes] = await tree.read(
      tree.entries.filter((entry) => entry.path === path && entry.type === 'file'),
    );
    return bytes && new Source(path, bytes);
  });

  function variableOf({ id, body }: Resource, keys: Keys): Line | undefined {
    const leaves = desired.originOf(id, body)?.values ?? [];
    return leaves.find((leaf) => keys.every((key, depth) => leaf.keys[depth] === key))?.from[0];
  }

  function whyNotOwn(manifest: Slot, file: string): keyof typeof REASONS | undefined {
    const [apiVersion, kind] = [fieldOf(manifest, 'apiVersion'), fieldOf(manifest, 'kind')];
    if (apiVersion !== NATIVE_API_VERSION)
      return apiVersion.startsWith('kustomize.') ? 'kustomize' : 'dialect';
    if (kind === 'Module' || kind === 'ModuleInstance') return 'module';
    if (slotUnder(manifest, 'forEach')) return 'loop';
    if (kind === ASSOCIATION) return 'association';
    return isBelow(file, inputs.folder.path) ? undefined : 'shared';
  }

  return async (resource, keys) => {
    const location = desired.locate(resource.id, keys);
    const refusal = (reason: keyof typeof REASONS, at: Line = location) =>
      new NotEditable(REASONS[reason], at);
    if (location.commit !== undefined) {
      const variable = variableOf(resource, keys);
      throw variable ? refusal('variable', variable) : refusal('pinned');
    }
    const source = await sourceOf(location.file);
    const slot = source?.slotAt(location);
    const chain = slot ? chainOf(slot) : [];
    const keyBelow = (outer: Slot | undefined) => textOf(chain.find((each) => each.outer === outer)?.key);
    const isTemplate = keys.length > 0 && TEMPLATE.test(textOf(slot?.node));
    if (isTemplate || keyBelow(chain[0]) === 'variables')
      throw refusal('variable', variableOf(resource, keys));
    if (keyBelow(chain[0]) === 'defaults') throw refusal('defaults');

    const manifest = chain.find((each) => fieldOf(each, 'apiVersion') !== '' && !slotUnder(each, 'items'));
    if (!source || !slot || !manifest) throw refusal(inputs.settings.kustomize ? 'kustomize' : 'unknown');
    const reason = whyNotOwn(manifest, location.file);
    if (reason) throw refusal(reason);
    if (keys.length > 0 && keyBelow(manifest) === 'metadata') throw refusal('implied');
    return { source, slot, manifest };
  };
}

/** Throws if the value is only named here, by an alias or a variable. */
export function refuseUnlessLiteral({ source: { file }, slot: { node, document } }: Written): void {
  const lineOf = ([offset = 0]: readonly number[] = []) => ({
    file: file.name,
    line: file.positionOf(offset).line,
  });
  if (isAlias(node)) throw new NotEditable(REASONS.alias, lineOf(node.resolve(document)?.range ?? undefined));
  if (TEMPLATE.test(textOf(node))) throw new NotEditable(REASONS.variable, lineOf(node?.range));
}
