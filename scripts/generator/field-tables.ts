import type { Shape } from '../../src/core/schema/rules.ts';
import { flatten, type Writable } from './fields.ts';
import { blocks, code, firstSentence, table } from './markdown.ts';
import { kindLink } from './names.ts';

/** A field that holds more than this many gets a heading and a table of its own. */
const MOST_IN_LINE = 6;

/** The tables of a kind's writable fields. Paths in a table of its own are relative to its heading. */
export function fieldTables(fields: readonly Writable[], prefix = ''): string {
  const rows: string[][] = [];
  const sections: string[] = [];
  const add = (field: Writable) => {
    const name = code(field.path.slice(prefix.length));
    if (isWrapper(field)) {
      field.below.forEach(add);
    } else if (flatten(field.below).length > MOST_IN_LINE) {
      rows.push(row(`[${name}](#${anchorOf(field.path)})`, field.shape));
      sections.push(blocks(`### ${code(field.path)}`, fieldTables(field.below, prefixOf(field))));
    } else {
      // The rows that follow show that it is an object.
      if (field.shape.type !== 'object' || field.shape.required) rows.push(row(name, field.shape));
      field.below.forEach(add);
    }
  };
  fields.forEach(add);
  return blocks(table(['Field', 'Type', 'Description'], rows), ...sections);
}

/** ARM's `properties` says nothing itself. */
const isWrapper = ({ path }: Writable) => /(^|\.)properties$/.test(path);

const prefixOf = ({ path, shape }: Writable) =>
  `${path}${shape.type === 'array' ? '[]' : shape.type === 'map' ? '.*' : ''}.`;

/** As GitHub derives it from a heading. */
const anchorOf = (heading: string) => heading.toLowerCase().replace(/[^\w-]/g, '');

const row = (name: string, shape: Shape): string[] => [
  name,
  `${typeOf(shape)}${shape.required ? ', **required**' : ''}`,
  firstSentence(shape.description),
];

function typeOf(shape: Shape): string {
  if (shape.secret) return code('{ secret }');
  switch (shape.type) {
    case 'array':
      return `list of ${shape.children ? kindLink(shape.children) : typeOf(shape.items)}`;
    case 'map':
      return `map of ${typeOf(shape.items)}`;
    case 'reference':
      return code('{ id }');
    case 'number':
      return shape.float ? 'number' : 'integer';
    case 'string':
      if (!shape.enum) return shape.format ?? 'string';
      return [...shape.enum.map(code), ...(shape.closed ? [] : ['…'])].join(', ');
    default:
      return shape.type;
  }
}
