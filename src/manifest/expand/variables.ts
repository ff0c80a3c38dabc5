import { asText } from '../../core/json/value.ts';
import type { Report } from '../diagnostics/report.ts';
import { broken, entriesOf, type Node } from '../source/node.ts';
import { isBlank, readValue } from '../values/read.ts';
import { TEXT } from '../values/shapes.ts';
import { reportWrongType } from '../values/wrong-type.ts';

export interface Variables {
  /** As written. Each is worked out when it is first used. */
  readonly values: ReadonlyMap<string, Node>;
  /** trueup.yaml could not be read in full, so a variable that seems unset may not be. */
  readonly incomplete: boolean;
}

export function readVariables(node: Node | undefined, report: Report): Variables {
  const isMisshapen = node?.type === 'list' || (node?.type === 'scalar' && !isBlank(node));
  if (isMisshapen) reportWrongType(node, 'map', report);

  function tidied(value: Node): Node {
    if (value.type !== 'scalar' || isBlank(value)) return value;
    const read = readValue(value, TEXT, { report });
    return read ? { ...value, text: asText(read.json) } : broken(value.place);
  }
  const declared = entriesOf(node).filter(([, { type }]) => type !== 'null');
  return { values: new Map(declared.map(([name, value]) => [name, tidied(value)])), incomplete: isMisshapen };
}
