import { sameText } from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { Report } from '../diagnostics/report.ts';
import { looksSecret, quote } from '../diagnostics/secrecy.ts';
import { didYouMean, listOf } from '../diagnostics/suggest.ts';
import {
  broken,
  child,
  entriesOf,
  mapping,
  scalar,
  textIn,
  without,
  type Mapping,
  type Node,
} from '../source/node.ts';
import { describePlace, type Place } from '../source/place.ts';
import { readFields } from '../values/read.ts';
import { readScalar } from '../values/scalars.ts';
import { FLAG, LABELS, TEXT, TEXTS } from '../values/shapes.ts';
import { fieldOf } from '../values/value.ts';
import { reportWrongType } from '../values/wrong-type.ts';
import { INPUT, INPUT_TYPES } from './documents.ts';

const SHAPES: Record<(typeof INPUT_TYPES)[number], Shape> = {
  string: TEXT,
  number: { type: 'number', float: true },
  boolean: FLAG,
  list: TEXTS,
  map: LABELS,
};

export interface Input {
  readonly name: string;
  readonly shape: Shape;
  readonly allowed?: readonly Node[];
  /** `null` makes the input optional, with no value. */
  readonly default?: Node;
  readonly place: Place;
}

/** It stands for a value that is known later, whatever its type. */
const isPlaceholder = (node: Node) => (child(node, 'ref') ?? child(node, 'secret')) !== undefined;

/** Gives a value the input's type, from its source text, so that expressions can rely on it. */
function typed(node: Node, shape: Shape, report: Report): Node {
  if (node.type === 'null' || node.type === 'broken' || isPlaceholder(node)) return node;
  const wanted = shape.type === 'array' ? 'list' : shape.type === 'map' ? 'mapping' : 'scalar';
  if (node.type !== wanted) {
    reportWrongType(node, shape.type, report);
    return broken(node.place);
  }
  if (node.type !== 'scalar') return node;
  const json = readScalar(node, shape, report);
  if (json === undefined) return broken(node.place);
  return typeof json === 'string'
    ? scalar(json, node.place)
    : { ...node, style: 'plain', text: JSON.stringify(json) };
}

/** What is wrong with a value that may be a secret is told without it. */
function accepted(node: Node, input: Input, report: Report): Node {
  if (!looksSecret(input.name)) return checked(node, input, report);
  const unheard = new Report();
  const value = checked(node, input, unheard);
  for (const { place } of unheard.problems)
    report.error(
      'bad-value',
      place,
      `This does not fit the input at ${describePlace(input.place)}. Check its type, and write a secret as { secret: name }.`,
    );
  return value;
}

function checked(node: Node, { shape, allowed }: Input, report: Report): Node {
  const value = typed(node, shape, report);
  if (!allowed || value.type === 'null' || value.type === 'broken') return value;
  const texts = allowed.map(textIn);
  const refused = (value.type === 'list' ? value.items : [value]).find(
    (each) => each.type !== 'broken' && !texts.includes(textIn(each)),
  );
  if (!refused) return value;
  const [what, hint] =
    refused.type === 'scalar' ? [quote(refused.text), didYouMean(refused.text, texts)] : ['This value', ''];
  report.error('bad-value', value.place, `${what} is not allowed here.${hint} Use one of ${listOf(texts)}.`);
  return broken(value.place);
}

/** The declarations under a module's `inputs`. */
export function readInputs(declared: Node | undefined, report: Report): Map<string, Input> {
  if (declared?.type === 'list' || declared?.type === 'scalar') reportWrongType(declared, 'map', report);

  function inputOf(name: string, node: Node): Input {
    const [{ place }, list] = [node, child(node, 'allowed')];
    const fields = node.type === 'mapping' ? without(node, ['default', 'allowed']) : node;
    const read = readFields(fields, INPUT, { report });
    const type = INPUT_TYPES.find((each) => sameText(each, fieldOf(read, 'type')?.json));
    if (!type && !read.lossy)
      report.error(
        'missing-field',
        place,
        `This input has no type. Set type to one of ${listOf(INPUT_TYPES)}.`,
      );
    if (!type || node.type !== 'mapping') return { name, shape: TEXT, place };
    if (list?.type === 'scalar' || list?.type === 'mapping') reportWrongType(list, 'array', report);
    if (list && type === 'map')
      report.error('unsupported-field', list.place, 'A map cannot have allowed values. Remove this.');
    const shape = SHAPES[type];
    const allowed =
      list?.type === 'list'
        ? list.items.map((each) => typed(each, type === 'list' ? TEXT : shape, report))
        : undefined;
    const [input, fallback] = [{ name, shape, allowed, place }, node.entries.get('default')];
    return { ...input, default: fallback && accepted(fallback, input, report) };
  }
  return new Map(entriesOf(declared).map(([name, node]) => [name, inputOf(name, node)]));
}

/** Every input of a module with its value, from what an instance at `call` gives. */
export function bindInputs(
  inputs: ReadonlyMap<string, Input>,
  given: Node | undefined,
  call: Place,
  report: Report,
): Mapping {
  if (given?.type === 'list' || given?.type === 'scalar') reportWrongType(given, 'map', report);
  const unknown = entriesOf(given).filter(([name]) => !inputs.has(name));
  for (const [name, { place }] of unknown) {
    const known = inputs.size === 0 ? ' It takes none.' : ` Its inputs are ${listOf([...inputs.keys()])}.`;
    report.error(
      'unknown-input',
      place,
      `This module has no input ${name}.${didYouMean(name, inputs.keys()) || known}`,
    );
  }
  const place = given?.place ?? call;
  const values = Array.from(inputs, ([name, input]): [string, Node] => {
    const value = child(given, name);
    // A name that is not known, or not worked out, may be meant for it.
    if (!value && !input.default && unknown.length === 0 && (!given || given.type === 'mapping'))
      report.error(
        'missing-field',
        place,
        `The input ${name} has no value. Set it under spec.inputs, or give it a default at ${describePlace(input.place)}.`,
      );
    return [name, value ? accepted(value, input, report) : (input.default ?? broken(place))];
  });
  return mapping(place, values);
}
