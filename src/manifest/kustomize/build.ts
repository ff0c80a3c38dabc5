import type { Fault, Report } from '../diagnostics/report.ts';
import { isBelow } from '../discover/paths.ts';
import type { DialectIndex } from '../discover/recognise.ts';
import { LIMITS } from '../limits.ts';
import { OverBudget, type Budget } from '../source/budget.ts';
import type { Decoded } from '../source/decode.ts';
import type { Node } from '../source/node.ts';
import { parseFile, type ParsedFile } from '../source/parse.ts';
import type { Place } from '../source/place.ts';
import { withinTime } from '../within-time.ts';
import { objectsOfFile, parseInline, refuseUnparsable } from './documents.ts';
import { isComponent, listed } from './kustomization.ts';
import type { Level, Progress } from './level.ts';
import { addLabelsAndAnnotations, addToNames, setNamespace } from './metadata.ts';
import { Meter } from './nodes.ts';
import { applyPatches, applyPatchesJson6902, applyPatchesStrategicMerge } from './patches.ts';
import { attempt, Refusal } from './refusal.ts';
import { ANY_KIND, idOf, Resources } from './resources.ts';
import type { Route } from './routes.ts';
import { pathOf, type Sources } from './sources.ts';
import { checkConfigurations, checkGenerators, checkLocalConfig, checkTransformers } from './unsupported.ts';

export interface BuildInputs {
  readonly ours: DialectIndex;
  readonly sources: Sources;
  /** Whether `exclude` leaves out a file, or all of a folder. */
  readonly isExcluded: (path: string) => boolean;
  readonly budget: Budget;
  readonly report: Report;
}

/** A kustomization on the way to a file. */
interface Step {
  readonly folder: string;
  readonly file: string;
}

/** In tokens. A diamond of bases costs time even if it has no resources. */
const REENTRY_WEIGHT = 150;

/** One run of `kustomize build`. */
export class Build {
  readonly progress: Progress = { deleted: [], lastChecks: new Map() };
  /** The files that are listed as resources, by their paths. */
  readonly files = new Map<string, ParsedFile>();
  /** For each of those, by its name, every way that led to it. */
  readonly routes = new Map<string, Route[]>();
  hasFailed = false;
  readonly #meter: Meter;
  readonly #parsed = new Map<Decoded | Node, ParsedFile>();
  readonly #entered = new Set<string>();
  /** Where the build is, should it run out of time. */
  #place: Place;

  /** `place` is what asks for the build. */
  constructor(
    private readonly inputs: BuildInputs,
    place: Place,
  ) {
    this.#meter = new Meter(inputs.budget);
    this.#place = place;
  }

  /** `texts` are the files that it is likely to open. */
  run(folder: string, texts: Iterable<Decoded>): Resources {
    const resources = new Resources(this.#meter);
    // Parsing has its own limits, and should not count against the time.
    for (const source of texts) this.#parse(source);
    // Patches times targets has no other bound.
    const isDone = withinTime(LIMITS.seconds * 1000, () => {
      attempt(() => this.#enter([], folder, this.#place, resources), this.#fail);
      for (const [entry, check] of this.progress.lastChecks) this.#each([entry], () => check(resources));
      checkLocalConfig(resources);
      return true;
    });
    if (isDone) return resources;
    const message = `Up to here, the build takes more than ${LIMITS.seconds} seconds. Use simpler patterns, and targets that give a name.`;
    throw new OverBudget(this.#place, message);
  }

  readonly #fail = (fault: Fault): void => {
    this.inputs.report.add({ severity: 'error', ...fault });
    this.hasFailed = true;
  };

  readonly #each: Level['each'] = (entries, step) => {
    for (const entry of entries) {
      this.#place = entry.place;
      attempt(() => step(entry), this.#fail);
    }
  };

  #parse(source: Decoded | Node): ParsedFile {
    const { budget } = this.inputs;
    const parsed =
      this.#parsed.get(source) ??
      ('type' in source ? parseInline(source, budget) : parseFile(source, budget));
    this.#parsed.set(source, parsed);
    return parsed;
  }

  /** `above` are the kustomizations that led here. A component works on the resources of the kustomization that uses it. */
  #enter(
    above: readonly Step[],
    folder: string,
    place: Place,
    resources: Resources,
    asComponent = false,
  ): void {
    const { ours, sources, report } = this.inputs;
    if (above.some((each) => isBelow(each.folder, folder))) {
      const message =
        'This folder is or holds a kustomization that led here, which Kustomize takes for a cycle. Move the base to a folder beside it.';
      throw new Refusal(place, message, 'cycle');
    }
    if (above.length > LIMITS.nesting)
      throw new Refusal(
        place,
        `Kustomizations are nested more than ${LIMITS.nesting} deep. Flatten them.`,
        'limit',
      );
    const kustomization = sources.kustomization(folder, place);
    if (above.length > 0 && isComponent(kustomization) !== asComponent)
      throw new Refusal(
        place,
        `This is ${asComponent ? 'no' : 'a'} Component. List it under ${asComponent ? 'resources' : 'components'}.`,
      );
    if (this.#entered.has(folder)) {
      this.#meter.charge(undefined, kustomization, place);
      this.inputs.budget.spend('tokens', REENTRY_WEIGHT, place);
    }
    this.#entered.add(folder);

    const chain = [...above, { folder, file: kustomization.place.file.name }];
    const isExcluded = sources.excludedFolders.has(folder);
    if (isExcluded) resources.partialKinds.add(ANY_KIND);
    const level: Level = {
      ours,
      kustomization,
      resources,
      report,
      isExcluded,
      isTop: above.length === 0,
      progress: this.progress,
      open: (entry) => this.#parse(sources.file(folder, entry)),
      parse: (entry) => this.#parse(entry),
      each: this.#each,
      fail: this.#fail,
    };
    this.#each(isExcluded ? [] : listed(kustomization, 'resources', 'bases'), (entry) =>
      this.#add(chain, folder, entry, level),
    );
    resources.checkUnique(this.#fail);
    checkConfigurations(level);
    checkGenerators(level);
    this.#each(listed(kustomization, 'components'), (entry) =>
      this.#enter(chain, sources.resolve(folder, entry), entry.place, resources, true),
    );
    // After a failure, patches would only miss what is not there.
    if (!this.hasFailed) transform(level);
  }

  #add(chain: readonly Step[], folder: string, entry: Node, { resources, open }: Level): void {
    const { ours, sources, isExcluded } = this.inputs;
    if (isExcluded(pathOf(folder, entry))) {
      resources.partialKinds.add(ANY_KIND);
      return;
    }
    const path = sources.resolve(folder, entry);
    if (!sources.isFile(path)) {
      const base = new Resources(this.#meter);
      this.#enter(chain, path, entry.place, base);
      for (const resource of base.all) resources.add(resource);
      for (const kind of base.partialKinds) resources.partialKinds.add(kind);
      return;
    }
    const [parsed, isAgain] = [open(entry), this.files.has(path)];
    this.files.set(path, parsed);
    const { name } = parsed.file;
    const routes = this.routes.get(name) ?? [];
    this.routes.set(name, routes);
    routes.push([...chain.map(({ file }) => file), name]);
    if (isAgain) this.inputs.budget.spend('madeValues', chain.length, entry.place);
    refuseUnparsable(ours, parsed);
    for (const [root, document] of objectsOfFile(ours, parsed)) {
      // Parsing paid for the first use.
      if (isAgain) this.#meter.charge(undefined, root, entry.place);
      resources.add({ root, id: idOf(root), earlier: [], document });
    }
  }
}

/** In Kustomize's order, whatever that of the keys. */
function transform(level: Level): void {
  applyPatchesStrategicMerge(level);
  applyPatches(level);
  setNamespace(level);
  addToNames(level, 'namePrefix');
  addToNames(level, 'nameSuffix');
  addLabelsAndAnnotations(level);
  applyPatchesJson6902(level);
  checkTransformers(level);
  level.resources.checkUnique(level.fail);
}
