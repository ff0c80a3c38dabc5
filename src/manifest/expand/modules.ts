import type { Manifest } from '../dialects/dialect.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { recognise, type DialectIndex } from '../discover/recognise.ts';
import { child, itemsOf, scalar, withNode, type Mapping, type Node, type Text } from '../source/node.ts';
import { readFields } from '../values/read.ts';
import { asWritten, fieldOf } from '../values/value.ts';
import { reportWrongType } from '../values/wrong-type.ts';
import { DOCUMENTS, documentKindOf } from './documents.ts';
import type { Scope } from './scope.ts';
import { readInputs, type Input } from './inputs.ts';
import type { Tools } from './repeat.ts';

export interface Module {
  readonly name: Text;
  readonly inputs: ReadonlyMap<string, Input>;
  /** As written. */
  readonly resources: readonly Manifest[];
  /** Its own, if it has a `forEach`. Its resources see nothing of an instance but the inputs. */
  readonly each: Scope['each'];
  /** Its errors have been reported, and its instances are left out. */
  readonly hasErrors: boolean;
}

function resourceOf(ours: DialectIndex, entry: Node, { report }: Tools): Manifest | undefined {
  if (entry.type === 'scalar' || entry.type === 'list') reportWrongType(entry, 'object', report);
  if (entry.type !== 'mapping') return undefined;
  const apiVersion = child(entry, 'apiVersion') ?? scalar(NATIVE_API_VERSION, entry.place);
  const found = recognise(ours, withNode(entry, 'apiVersion', apiVersion));
  if (found.is === 'faulty') report.add({ severity: 'error', ...found.fault });
  else if (found.is === 'foreign')
    report.error(
      'unsupported-kind',
      apiVersion.place,
      'A module holds only manifests of Azure resources. Move this out of it.',
    );
  else if (documentKindOf(found.manifest) === 'Module')
    report.error(
      'unsupported-kind',
      entry.place,
      'A module cannot declare another. Move this to the top of a file, and write a ModuleInstance here.',
    );
  else return found.manifest;
  return undefined;
}

export function readModule(
  ours: DialectIndex,
  written: Mapping,
  scope: Scope,
  tools: Tools,
): Module | undefined {
  const { report } = tools;
  const errorsBefore = report.errorCount;
  const list = child(written, 'spec', 'resources');
  const root = tools.substitute(withNode(written, 'spec.resources', undefined), scope) as Mapping;
  const envelope = readFields(withNode(root, 'spec.inputs', undefined), DOCUMENTS.Module, { report });
  const name = asWritten(fieldOf(envelope, 'metadata', 'name'));
  const isRead = report.errorCount === errorsBefore;
  if (!name && isRead)
    report.error('missing-field', root.place, 'This module has no name. Set metadata.name.');
  if (list?.type !== 'list' && isRead)
    report.error(
      'missing-field',
      (list ?? root).place,
      'A module lists its manifests under spec.resources. Put "- " before each.',
    );

  const inputs = readInputs(child(root, 'spec', 'inputs'), report);
  const resources = itemsOf(list).flatMap((entry) => resourceOf(ours, entry, tools) ?? []);
  if (list) tools.check(list, isRead ? new Set(inputs.keys()) : undefined);
  return name && { name, inputs, resources, each: scope.each, hasErrors: report.errorCount > errorsBefore };
}
