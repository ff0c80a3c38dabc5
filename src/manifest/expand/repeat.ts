import type { Report } from '../diagnostics/report.ts';
import { looksSecret, quote } from '../diagnostics/secrecy.ts';
import type { Budget } from '../source/budget.ts';
import { child, mapping, textIn, type Mapping, type Node } from '../source/node.ts';
import { readValue } from '../values/read.ts';
import { FLAG } from '../values/shapes.ts';
import type { Scope } from './scope.ts';
import type { Substitution } from './substitute.ts';

export interface Tools extends Substitution {
  readonly report: Report;
  readonly budget: Budget;
  /** Says that a document was left out because of an error. */
  readonly lose: () => void;
}

/** A value names its item in a message only if it is unlikely to be a password. */
const PLAIN_NAME = /^[a-z\d][a-z\d./-]{0,62}$/;

/** A scope for each item of a document's `forEach`. */
function* itemScopes(forEach: Node, scope: Scope, tools: Tools): Generator<Scope> {
  const over = tools.valueOf(forEach, scope);
  if (over.type !== 'list' && over.type !== 'mapping') {
    const message = 'forEach takes a map or a list, such as ${{ vars.teams }}. Write [] for none.';
    if (over.type !== 'broken') tools.report.error('wrong-type', over.place, message);
    tools.lose();
    return;
  }
  const isSecret = looksSecret(textIn(forEach));
  for (const [key, value] of over.type === 'list' ? over.items.entries() : over.entries) {
    const { place } = value;
    tools.budget.spend('madeValues', 1, over.place);
    const keyNode: Node = {
      type: 'scalar',
      style: typeof key === 'number' ? 'plain' : 'quoted',
      text: String(key),
      place,
    };
    const each = mapping(place, [
      ['key', keyNode],
      ['value', value],
    ]);
    const name = typeof key === 'string' ? key : textIn(child(value, 'name') ?? value);
    const isShown =
      value.type === 'scalar' && typeof key === 'number'
        ? !isSecret && PLAIN_NAME.test(name)
        : quote(name).startsWith('"');
    const label = isShown && name !== '' ? `item ${name}` : 'the item';
    yield { inputs: scope.inputs, each, via: { label, place, outer: scope.via } };
  }
}

function holds(when: Node, scope: Scope, { valueOf, report, lose }: Tools): boolean {
  const value = valueOf(when, scope);
  const errorsBefore = report.errorCount;
  const flag = value.type === 'scalar' ? readValue(value, FLAG, { report })?.json : undefined;
  if (flag === undefined && value.type !== 'broken' && report.errorCount === errorsBefore)
    report.error('wrong-type', value.place, 'when takes true or false, such as ${{ vars.ENV == "prod" }}.');
  if (flag === undefined) lose();
  return flag === true;
}

/** The scopes in which a document stands: one, or one an item, less those where its `when` is false. */
export function* scopesOf(root: Mapping, scope: Scope, tools: Tools): Generator<Scope> {
  const [forEach, when] = [root.entries.get('forEach'), root.entries.get('when')];
  for (const inner of forEach ? itemScopes(forEach, scope, tools) : [scope])
    if (!when || holds(when, inner, tools)) yield inner;
}
