import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import type { Fault } from '../diagnostics/report.ts';
import { child, entriesOf, type Mapping, type Node } from '../source/node.ts';
import type { Document } from '../source/parse.ts';
import { describePlace, type Place } from '../source/place.ts';
import { textAt, type Meter } from './nodes.ts';
import { Refusal } from './refusal.ts';

/** What Kustomize knows a document by. */
export interface Id {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  /** All of these in one text. */
  readonly key: string;
}

export interface Resource {
  root: Mapping;
  id: Id;
  /** The ids that it had before, the original first. */
  readonly earlier: Id[];
  /** Nothing, for what only stands in for a generator's output. */
  readonly document?: Document;
  /** As the last JSON patch left it. */
  rewritten?: Mapping;
  /** Something that is not run could have changed it. */
  unsupported?: Fault;
}

export const ANY_KIND = '*';
export const NO_NAMESPACE = '_non_namespaceable_';
const BUILT_IN_GROUP = /^$|\.k8s\.io$/;
const CLUSTER_SCOPED =
  /^(Namespace|Node|PersistentVolume|APIService|CustomResourceDefinition|ClusterRole(Binding)?|(Ingress|Priority|Runtime|Storage)Class|CSI(Driver|Node)|\w+WebhookConfiguration)$/;

export function idOf(root: Mapping): Id {
  const [apiVersion, kind] = [textAt(root, 'apiVersion'), textAt(root, 'kind')];
  const slash = apiVersion.indexOf('/');
  const [group, version] = [apiVersion.slice(0, Math.max(slash, 0)), apiVersion.slice(slash + 1)];
  const name = textAt(root, 'metadata', 'name');
  const isClusterScoped = BUILT_IN_GROUP.test(group) && CLUSTER_SCOPED.test(kind);
  const namespace = isClusterScoped ? NO_NAMESPACE : textAt(root, 'metadata', 'namespace') || 'default';
  return { group, version, kind, name, namespace, key: [apiVersion, kind, name, namespace].join('\n') };
}

export const isNative = (root: Mapping): boolean => textAt(root, 'apiVersion') === NATIVE_API_VERSION;

export const idsOf = ({ earlier, id }: Resource): Id[] => [...earlier, id];

const placeOfName = ({ root }: Resource) => (child(root, 'metadata', 'name') ?? root).place;

function duplicate(first: Resource, second: Resource): Fault {
  const wayOut = isNative(second.root)
    ? 'It looks at neither parent nor resourceGroup. If they are two resources, give each its own metadata.namespace, which means nothing to Azure, and set no namespace in the kustomization.'
    : 'Rename or remove one.';
  const message =
    first.root.place === second.root.place
      ? `The build lists this ${second.id.kind} twice. List it once, or give each use its own namePrefix.`
      : `Kustomize takes this for the ${first.id.kind} at ${describePlace(placeOfName(first))}, which has the same name and namespace. ${wayOut}`;
  return { code: 'duplicate-resource', place: placeOfName(second), message };
}

/** The documents of one kustomization, in the order of their listing. */
export class Resources {
  readonly all = new Set<Resource>();
  /** Kinds of which some documents are left out or may have other names, so that to find none proves nothing. */
  readonly partialKinds = new Set<string>();
  /** By labels, annotations, and every name and kind so far, so that a patch need not look at them all. */
  readonly #byTrait = new Map<string, Set<Resource>>();
  #mayHaveDuplicates = false;

  constructor(private readonly meter: Meter) {}

  add(resource: Resource): void {
    this.all.add(resource);
    for (const id of idsOf(resource)) this.#indexId(id, resource);
    this.#indexPairs(resource, undefined);
  }

  mayLack(kind: string): boolean {
    return this.partialKinds.has(kind) || this.partialKinds.has(ANY_KIND);
  }

  #index(trait: string, resource: Resource): void {
    this.#byTrait.set(trait, (this.#byTrait.get(trait) ?? new Set()).add(resource));
  }

  #indexId({ name, kind }: Id, resource: Resource): void {
    this.#index(`name=${name}`, resource);
    this.#index(`kind=${kind}`, resource);
    this.#mayHaveDuplicates = true;
  }

  #indexPairs(resource: Resource, before: Mapping | undefined): void {
    for (const field of ['labels', 'annotations']) {
      const [was, is] = [before, resource.root].map((root) => child(root, 'metadata', field));
      if (was === is) continue;
      const traitsOf = (pairs?: Node) => entriesOf(pairs).map(([key, at]) => `${field} ${key}=${textAt(at)}`);
      for (const trait of traitsOf(was)) this.#byTrait.get(trait)?.delete(resource);
      for (const trait of traitsOf(is)) this.#index(trait, resource);
    }
  }

  /** At least those that have all of these traits, such as `name=web` and `labels tier=db`. */
  candidates(...traits: readonly string[]): Resource[] {
    const sets = traits.map((trait) => this.#byTrait.get(trait) ?? new Set<Resource>());
    const [fewest] = sets.sort((a, b) => a.size - b.size);
    return fewest ? [...fewest].filter((resource) => this.all.has(resource)) : [...this.all];
  }

  /** Those that have or had this name. */
  named(name: string): Resource[] {
    return this.candidates(`name=${name}`);
  }

  /** Those that have or had this id. */
  knownAs({ name, key }: Id): Resource[] {
    return this.named(name).filter((resource) => idsOf(resource).some((id) => id.key === key));
  }

  /** Lets later patches find it by the id that it has now. */
  remember(resource: Resource, place: Place): void {
    if (resource.earlier.at(-1) === resource.id) return;
    this.meter.budget.spend('madeValues', 1, place);
    this.meter.budget.spend('characters', resource.id.key.length, place);
    resource.earlier.push(resource.id);
  }

  /** `place` is what asks for the change. */
  update(resource: Resource, root: Mapping, place: Place): void {
    const id = idOf(root);
    if (id.key !== resource.id.key) {
      if (!id.kind || !id.name) throw new Refusal(place, 'This leaves a document with no kind or no name.');
      this.#indexId((resource.id = id), resource);
    }
    this.#replace(resource, root, place);
  }

  #replace(resource: Resource, root: Mapping, place: Place): void {
    const before = resource.root;
    this.meter.charge(before, root, place);
    resource.root = root;
    this.#indexPairs(resource, before);
  }

  /** Each step is charged by itself, as a few that copy can outgrow any limit. Only the result needs a name. */
  updateInSteps(
    resource: Resource,
    start: Mapping,
    steps: readonly Node[],
    take: (root: Mapping, step: Node) => Mapping,
  ): void {
    let root = start;
    for (const step of steps) this.#replace(resource, (root = take(root, step)), step.place);
    this.update(resource, root, (steps.at(-1) ?? root).place);
  }

  checkUnique(onFault: (fault: Fault) => void): void {
    if (!this.#mayHaveDuplicates) return;
    const seen = new Map<string, Resource>();
    for (const resource of this.all) {
      const first = seen.get(resource.id.key);
      if (!first) seen.set(resource.id.key, resource);
      else if (resource.id.name !== '' && this.all.delete(resource)) onFault(duplicate(first, resource));
    }
    this.#mayHaveDuplicates = false;
  }
}
