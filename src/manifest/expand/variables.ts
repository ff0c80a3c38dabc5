import { asText } from '../../core/json/value.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Node } from '../source/node.ts';
import { readFields } from '../values/read.ts';
import { LABELS } from '../values/shapes.ts';

export interface Variables {
  readonly values: ReadonlyMap<string, string>;
  /** trueup.yaml could not be read in full, so a variable that seems unset may not be. */
  readonly incomplete: boolean;
}

export function readVariables(node: Node | undefined, report: Report): Variables {
  const declared = node && readFields(node, LABELS, { report });
  const values = new Map(Array.from(declared?.below ?? [], ([name, { json }]) => [name, asText(json)]));
  return { values, incomplete: declared?.lossy === true };
}
