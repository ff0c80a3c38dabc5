import { valueAt } from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { shapeBelow } from '../../core/schema/walk.ts';
import type { Live, Omission } from './live.ts';

const requiredIn = (shape: Shape, prefix: string): string[] =>
  Object.entries(shape.type === 'object' ? shape.fields : {})
    .filter(
      ([name, field]) =>
        field.required && !field.readOnly && field.type !== 'boolean' && name !== 'properties',
    )
    .map(([name]) => prefix + name);

/** A manifest that lacks what a create needs is not valid, unless it never creates. */
export function observedIfIncomplete(live: Live, omit: (omission: Omission) => void): Live {
  const { id, body, resourceType } = live;
  const { shape, write } = resourceType;
  if (!shape.cautious) return live;
  const holders = Object.keys(shape.fields).filter(
    (name) => name === 'properties' || body[name] !== undefined,
  );
  const missing = [
    ...requiredIn(shape, ''),
    ...holders.flatMap((name) => requiredIn(shapeBelow(shape, name), `${name}.`)),
  ].filter((path) => (valueAt(body, path) ?? valueAt(write.implied, path)) === undefined);
  if (missing.length === 0) return live;
  const wayOut = 'To have trueup write it, add that and remove lifecycle.observe.';
  omit({ id, reason: `It is only observed, as its manifest lacks ${missing.join(' and ')}. ${wayOut}` });
  return { ...live, lifecycle: { observe: true } };
}
