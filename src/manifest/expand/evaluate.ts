import { EvaluationError, ParseError, TypeError as CelTypeError, type ASTNode } from '@marcbachmann/cel-js';
import { messageOf } from '../../core/error.ts';
import { looksSecret } from '../diagnostics/secrecy.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { LIMITS } from '../limits.ts';
import { OverBudget, type Budget } from '../source/budget.ts';
import { mapping, scalar, type Mapping, type Node, type Scalar } from '../source/node.ts';
import { fieldAt, NOWHERE, type Place, type Via } from '../source/place.ts';
import { compiler, referenceIn, type Expression, type Reference } from './cel.ts';
import { fromCel, toCel } from './convert.ts';
import { ESCAPE, parseTemplate, Unresolved, type Template, type Variable } from './template.ts';
import type { Variables } from './variables.ts';

/** What a value can use besides the variables, and what led to it. */
export interface Scope {
  readonly inputs?: Mapping;
  readonly each?: Mapping;
  readonly via?: Via;
}

export interface Evaluation {
  /** What a scalar stands for, placed at the scalar. Throws `Unresolved`. */
  readonly evaluate: (node: Scalar, scope: Scope) => Node;
  /** What the expressions in a text name. Throws `Unresolved` for one that could never be evaluated. */
  readonly referencesIn: (node: Scalar) => Reference[];
}

const NAMES = ['vars', 'inputs', 'each'];
const ONLY_IN: Record<string, string> = {
  inputs: 'There are inputs only in the resources of a Module.',
  each: 'There is an each only in a document with forEach. Pass it to a module as an input.',
};
/** A suggestion searches every name, so only the first few mistakes get one. */
const SUGGESTIONS = 50;

const isExpression = (part: Template[number] | undefined) => typeof part === 'object' && 'evaluate' in part;

/** `variable` works out a variable that is set. */
export function evaluation(
  { values, incomplete }: Variables,
  variable: (name: string) => Node | undefined,
  budget: Budget,
): Evaluation {
  const templates = new Map<string, Template>();
  const worked = new Map<string, Node | undefined>();
  let [where, suggestionsLeft] = [NOWHERE, SUGGESTIONS];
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
  const vars = Object.assign(new Map(Array.from(values.keys(), (name) => [name, null])), {
    get(name: string) {
      const node = valueOf(name);
      return node && toCel(node);
    },
  });

  /** The nodes along a reference, as far as it leads. */
  function follow([name, ...keys]: Reference, scope: Scope, read = valueOf): Node[] {
    const top = name === 'vars' ? mapping(NOWHERE) : scope[name as 'inputs' | 'each'];
    const trail: Node[] = top ? [top] : [];
    for (const [depth, key] of keys.entries()) {
      const above = trail[depth];
      const entry = above?.type === 'mapping' ? above.entries.get(key) : undefined;
      const node = name === 'vars' && depth === 0 ? read(key) : entry;
      if (node) trail.push(node);
    }
    return trail;
  }

  function unset(name: string, wayOut: string): Unresolved {
    if (incomplete) return new Unresolved('unset-variable');
    // A password with a `${` in it would give away a piece of itself.
    if (looksSecret(fieldAt(where)) && !/^[A-Z][A-Z\d_]*$/.test(name))
      return new Unresolved(
        'unset-variable',
        'This uses a variable that is not set. Set it under variables in trueup.yaml.',
      );
    const hint = suggestionsLeft-- > 0 ? didYouMean(name, values.keys()) : '';
    const message = `The variable ${name} is not set.${hint} Set it under variables in trueup.yaml${wayOut}.`;
    return new Unresolved('unset-variable', message);
  }

  function explain(error: unknown, scope: Scope): Error {
    if (error instanceof Unresolved || error instanceof OverBudget) return error;
    const isCel =
      error instanceof EvaluationError || error instanceof CelTypeError || error instanceof ParseError;
    const reference = isCel && error.node?.op ? referenceIn(error.node as ASTNode) : undefined;
    const [name = '', ...keys] = reference ?? [];
    const trail = reference && NAMES.includes(name) ? follow(reference, scope) : undefined;
    const [above, missing] = [trail?.at(-1), keys[(trail?.length ?? 0) - 1]];
    if (name === 'vars' && trail?.length === 1 && missing !== undefined) return unset(missing, '');

    const summary = (isCel ? error.summary : messageOf(error))
      .slice(0, LIMITS.nameLength)
      .replace(/\.?$/, '.');
    const hint = (word: string, known: Iterable<string>) =>
      (suggestionsLeft-- > 0 && didYouMean(word, known)) || '';
    let reason = summary;
    if (trail?.length === 0) reason = ONLY_IN[name] ?? summary;
    else if (above?.type === 'mapping' && missing !== undefined)
      reason = `${[name, ...keys].slice(0, trail?.length).join('.')} has no ${missing}.${hint(missing, above.entries.keys()) || ' If it is optional, test for it with has().'}`;
    else if (isCel && error.code === 'unknown_variable')
      reason = `${name} is not known. Start with vars., inputs. or each., or put a text in quotes.`;
    else if (isCel && error.code.endsWith('_overload'))
      reason = `${summary} Check the name and the types: string(), int() and double() convert.`;
    else if (error instanceof ParseError) reason = `${summary} Write it in CEL. ${ESCAPE}`;
    return new Unresolved(
      'bad-expression',
      `This expression fails${looksSecret(fieldAt(where)) && !trail ? '. Check it, and write a secret as { secret: name }.' : `: ${reason}`}`,
    );
  }

  function run(expression: Expression, scope: Scope, from: Place[]): Node {
    const { references, isReference } = expression;
    const [reference] = references;
    // Passed on as it is, a value keeps its source text.
    const named =
      isReference && reference?.[1] !== undefined
        ? follow(reference, scope)[reference.length - 1]
        : undefined;
    const { inputs, each } = scope;
    const result =
      named ??
      fromCel(
        expression.evaluate({ vars, inputs: inputs && toCel(inputs), each: each && toCel(each) }),
        where,
        budget,
      );
    for (const each of references) {
      const used = follow(each, scope, (name) => worked.get(name))
        .slice(1)
        .at(-1);
      if (used) from.push(used.place);
    }
    return result;
  }

  function textOfVariable({ name: written, fallback }: Variable, scope: Scope, from: Place[]): string {
    const name = textOf(written, scope, []);
    if (!/^[A-Za-z_][\w.-]*$/.test(name))
      throw new Unresolved('bad-variable', `A variable is written \${NAME} or \${NAME:=default}. ${ESCAPE}`);
    const node = valueOf(name);
    if (!node && !fallback) throw unset(name, `, or write \${${name}:=default}`);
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
      throw explain(error, scope);
    } finally {
      where = outer;
    }
  }

  return {
    referencesIn: ({ text, place }) =>
      at(place, {}, () => templateOf(text).flatMap((part) => (isExpression(part) ? part.references : []))),
    evaluate: (node, scope) =>
      at(node.place, scope, () => {
        const from: Place[] = [];
        const place = { ...node.place, from };
        // `>` and `|` keep a final newline.
        const [first, second] = templateOf(node.style === 'block' ? node.text.trim() : node.text);
        if (isExpression(first) && !second) return { ...run(first, scope, from), place };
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
