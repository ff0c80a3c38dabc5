import {
  asList,
  asObject,
  asText,
  isList,
  isObject,
  own,
  sameText,
  type Json,
} from '../../../core/json/value.ts';
import type { Segment } from '../../../core/json/path.ts';
import { mapping, nodeOf, type Mapping, type Node } from '../../source/node.ts';
import type { Place } from '../../source/place.ts';
import { valuesIn, type Value } from '../../values/value.ts';

/** A field of the defaulted spec. One that nobody wrote has its own path, and the line of the nearest that somebody did. */
export class Field {
  constructor(
    readonly json: Json | undefined,
    readonly place: Place,
    private readonly written?: Value,
  ) {}

  get text(): string {
    return asText(this.json);
  }

  get number(): number | undefined {
    return typeof this.json === 'number' ? this.json : undefined;
  }

  get isSet(): boolean {
    return this.json !== undefined;
  }

  /** Itself, unless it is a default. An empty list asks for the default. */
  get given(): this | undefined {
    const json = this.written?.json;
    return json === undefined || (isList(json) && json.length === 0) ? undefined : this;
  }

  /** Defaults only ever append to a list, so positions are those that were written. */
  get items(): Field[] {
    const written = valuesIn(this.written);
    return asList(this.json).map((item, position) => this.#below(position, item, written[position]));
  }

  get entries(): [string, Field][] {
    return Object.keys(asObject(this.json)).map((key) => [key, this.#field(key)]);
  }

  at(path: string): Field {
    return path.split('.').reduce<Field>((field, key) => field.#field(key), this);
  }

  is(...values: readonly string[]): boolean {
    return values.some((value) => sameText(value, this.json));
  }

  /** A value that follows from this one. */
  becomes(json: Json): Field {
    return new Field(json, this.place, this.written);
  }

  #field(key: string): Field {
    return this.#below(key, own(asObject(this.json), key), this.written?.below?.get(key));
  }

  #below(segment: Segment, json: Json | undefined, written: Value | undefined): Field {
    return new Field(
      json,
      written?.place ?? { ...this.place, within: { parent: this.place, segment } },
      written,
    );
  }
}

/** JSON with fields in it, which keep their places. What is undefined or unset is left out. */
export type Template = Field | Json | undefined | readonly Template[] | ObjectTemplate;

export interface ObjectTemplate {
  readonly [key: string]: Template;
}

const isListTemplate = (template: Template): template is readonly Template[] => Array.isArray(template);

function fillIn(template: Template, place: Place): Node | undefined {
  if (template instanceof Field) {
    if (isList(template.json)) return fillIn(template.items, template.place);
    return fillIn(
      isObject(template.json) ? Object.fromEntries(template.entries) : template.json,
      template.place,
    );
  }
  if (template === undefined) return undefined;
  if (isListTemplate(template)) {
    const items = template.flatMap((item) => fillIn(item, place) ?? []);
    return items.length > 0 ? { type: 'list', items, place } : undefined;
  }
  if (typeof template !== 'object' || template === null) return nodeOf(template, place);
  const filled = fill(template, place);
  return filled.entries.size > 0 ? filled : undefined;
}

/** Lists and objects that end up empty are left out too. */
export function fill(template: ObjectTemplate, place: Place): Mapping {
  const entries = Object.entries(template).flatMap(([key, inner]) => {
    const node = fillIn(inner, place);
    return node ? [[key, node] as const] : [];
  });
  return mapping(place, entries);
}
