import { LIMITS } from '../limits.ts';
import { OverBudget, type Budget } from '../source/budget.ts';
import { placed, scalar, type Node, type Scalar } from '../source/node.ts';
import { NOWHERE, type Place } from '../source/place.ts';
import { compiler, type Expression, type Reference } from './cel.ts';
import { fromCel, toCel } from './convert.ts';
import { explainer } from './failures.ts';
import { follow, NAMES, type Scope } from './scope.ts';
import { ESCAPE, parseTemplate, Unresolved, type Template, type Variable } from './template.ts';
import type { Variables } from './variables.ts';

export interface Evaluation {
  /** What a scalar stands for where it is used. Throws `Unresolved`. */
  readonly evaluate: (node: Scalar, use: Place, scope: Scope) => Node;
  /** What the expressions in a text name. Throws `Unresolved` for one that could never be evaluated. */
  readonly referencesIn: (node: Scalar) => Reference[];
}

const isExpression = (part: Template[number] | undefined) => typeof part === 'object' && 'evaluate' in part;

/** `variable` works out a variable that is set. */
export function evaluation(
  variables: Variables,
  variable: (name: string) => Node | undefined,
  budget: Budget,
): Evaluation {
  const templates = new Map<string, Template>();
  const worked = new Map<string, Node | undefined>();
  const { unset, failed } = explainer(variables, valueOf);
  let where = NOWHERE;
  let compile: ((source: string) => Expression) | undefined;

  function templateOf(text: string): Template {
    const template =
      templates.get(text) ??
      parseTemplate(text, (source) => {
        budget.spend('steps', LIMITS.stepsToParse + source.length, where);
        return (compile ??= compiler(NAMES, (steps) => budget.spend('steps', steps, where)))(source);
      });
    templates.set(text, template);
    return template;
  }

  function valueOf(name: string): Node | undefined {
    if (!worked.has(name)) worked.set(name, variable(name));
    return worked.get(name);
  }

  // One that is never used is never worked out, and so cannot fail.
  const vars = Object.assign(new Map(Array.from(variables.values.keys(), (name) => [name, null])), {
    get(name: string) {
      const node = valueOf(name);
      return node && toCel(node);
    },
  });

  function run({ evaluate, references, isReference }: Expression, scope: Scope, from: Place[]): Node {
    const [only] = isReference ? references : [];
    // Passed on as it is, a value keeps its source text.
    const named = only && follow(only, scope, valueOf)[only.length - 2];
    if (named) {
      from.push(named.place);
      return named;
    }
    const { inputs, each } = scope;
    const result = evaluate({ vars, inputs: inputs && toCel(inputs), each: each && toCel(each) });
    for (const reference of references) {
      const used = follow(reference, scope, (name) => worked.get(name)).at(-1);
      if (used) from.push(used.place);
    }
    return fromCel(result, where, budget);
  }

  function textOfVariable({ name: written, fallback }: Variable, scope: Scope, from: Place[]): string {
    const name = textOf(written, scope, []);
    if (!/^[A-Za-z_][\w.-]*$/.test(name))
      throw new Unresolved('bad-variable', `A variable is written \${NAME} or \${NAME:=default}. ${ESCAPE}`);
    const node = valueOf(name);
    if (!node && !fallback) throw unset(name, where, `, or write \${${name}:=default}`);
    const text = node ? textIn(node, `Write \${{ vars.${name} }} as the whole value.`) : '';
    if (fallback && text === '') return textOf(fallback, scope, from);
    if (node) from.push(node.place);
    return text;
  }

  function textOf(template: Template, scope: Scope, from: Place[]): string {
    let [result, added] = ['', 0];
    for (const part of template) {
      const text =
        typeof part === 'string'
          ? part
          : 'name' in part
            ? textOfVariable(part, scope, from)
            : textIn(run(part, scope, from), 'Make the expression the whole value, or have it give text.');
      if (typeof part !== 'string' && (added += text.length) > LIMITS.expandedText)
        throw new Unresolved(
          'bad-variable',
          `Variables add more than ${LIMITS.expandedText} characters here. Shorten them.`,
        );
      result += text;
    }
    return result;
  }

  function at<T>(place: Place, scope: Scope, work: () => T): T {
    const outer = where;
    where = place;
    try {
      return work();
    } catch (error) {
      throw error instanceof Unresolved || error instanceof OverBudget ? error : failed(error, place, scope);
    } finally {
      where = outer;
    }
  }

  return {
    referencesIn: ({ text, place }) =>
      at(place, {}, () => templateOf(text).flatMap((part) => (isExpression(part) ? part.references : []))),
    evaluate: (node, use, scope) =>
      at(use, scope, () => {
        const from: Place[] = [];
        const place = { file: use.file, offset: use.offset, within: use.within, via: use.via, from };
        // `>` and `|` keep a final newline.
        const [first, second] = templateOf(node.style === 'block' ? node.text.trim() : node.text);
        if (isExpression(first) && !second) return placed(run(first, scope, from), place);
        const template = templateOf(node.text);
        const text = textOf(template, scope, from);
        return template.some(isExpression) && node.style === 'plain'
          ? scalar(text, place)
          : { ...node, text, place };
      }),
  };
}

const NO_TEXT = { list: 'A list', mapping: 'A map', null: 'null' };

function textIn(node: Node, wayOut: string): string {
  if (node.type === 'scalar') return node.text;
  throw new Unresolved(
    'bad-expression',
    node.type === 'broken' ? '' : `${NO_TEXT[node.type]} cannot be part of a text. ${wayOut}`,
  );
}
