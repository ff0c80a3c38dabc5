import type { Fault, Report } from '../diagnostics/report.ts';
import type { DialectIndex } from '../discover/recognise.ts';
import type { Mapping, Node } from '../source/node.ts';
import type { ParsedFile } from '../source/parse.ts';
import type { Resource, Resources } from './resources.ts';

/** What is known of a build as it goes. */
export interface Progress {
  /** Those that `$patch: delete` removed. */
  readonly deleted: Resource[];
  /** Checks of the finished documents, for settings that reach beyond their own kustomization. */
  readonly lastChecks: Map<Node, (resources: Resources) => void>;
}

/** One kustomization at work. */
export interface Level {
  readonly ours: DialectIndex;
  readonly kustomization: Mapping;
  readonly isTop: boolean;
  /** A component that `exclude` names. It adds no documents, but still changes the others. */
  readonly isExcluded: boolean;
  readonly resources: Resources;
  readonly progress: Progress;
  readonly report: Report;
  /** The file that an entry names. */
  readonly open: (entry: Node) => ParsedFile;
  /** The YAML that an entry holds as text. */
  readonly parse: (entry: Node) => ParsedFile;
  /** Takes a step for each entry, and reports those that are refused. */
  readonly each: (entries: readonly Node[], step: (entry: Node) => void) => void;
  readonly fail: (fault: Fault) => void;
}
