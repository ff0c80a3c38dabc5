import type { Report } from '../diagnostics/report.ts';
import { looksSecret } from '../diagnostics/secrecy.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { LIMITS } from '../limits.ts';
import { Budget } from '../source/budget.ts';
import { broken, mapping, type Node } from '../source/node.ts';
import { fieldAt, type Place } from '../source/place.ts';
import type { Variables } from './variables.ts';

class BadVariable extends Error {
  constructor(
    message: string,
    readonly unset?: string,
  ) {
    super(message);
  }
}

const EXPRESSION = /^([^:]*)(?::[=-](.*))?$/s;
/** A suggestion searches every name, so only the first few mistakes get one. */
const SUGGESTIONS = 50;
const ESCAPE = 'Write $${ for a literal ${.';

function closingBrace(text: string, from: number): number {
  for (let at = from, open = 1; at < text.length; at++) {
    if (text.startsWith('${', at)) open++;
    else if (text[at] === '}' && --open === 0) return at;
  }
  throw new BadVariable(`A \${ is never closed. Add the }. ${ESCAPE}`);
}

/** Each variable is expanded once, however often and however deep it is used. */
function expanderOf(values: Variables['values']): (text: string, place: Place) => string {
  const expanded = new Map<string, string>();
  const budget = new Budget();
  let where: Place;
  let suggestionsLeft = SUGGESTIONS;

  const evaluate = (expression: string, depth: number): string => {
    const [, rawName = '', fallback] = EXPRESSION.exec(expression) ?? [];
    const name = expand(rawName, depth);
    if (!/^[A-Za-z_][\w.-]*$/.test(name))
      throw new BadVariable(`A variable is written \${NAME} or \${NAME:=default}. ${ESCAPE}`);
    const declared = values.get(name);
    if (declared === undefined && fallback === undefined) {
      const wayOut = `Set it under variables in trueup.yaml, or write \${${name}:=default}.`;
      const hint = suggestionsLeft-- > 0 ? didYouMean(name, values.keys()) : '';
      throw new BadVariable(`The variable ${name} is not set.${hint} ${wayOut}`, name);
    }
    const value = expanded.get(name) ?? expand(declared ?? '', depth);
    expanded.set(name, value);
    budget.spend('characters', value.length, where);
    return value === '' && fallback !== undefined ? expand(fallback, depth) : value;
  };

  const expand = (text: string, depth: number): string => {
    if (depth > LIMITS.nesting)
      throw new BadVariable('Variables refer to one another without end. Give one of them a plain value.');
    if (depth > 0) budget.spend('characters', text.length, where);
    let [result, done] = ['', 0];
    for (let at = text.indexOf('${'); at >= 0; at = text.indexOf('${', done)) {
      const isEscaped = at > done && text[at - 1] === '$';
      const end = isEscaped ? at + 1 : closingBrace(text, at + 2);
      result += text.slice(done, at) + (isEscaped ? '{' : evaluate(text.slice(at + 2, end), depth + 1));
      done = end + 1;
      if (result.length > text.length + LIMITS.expandedText)
        throw new BadVariable(
          `Variables add more than ${LIMITS.expandedText} characters here. Shorten them.`,
        );
    }
    return result + text.slice(done);
  };

  return (text, place) => {
    where = place;
    return expand(text, 0);
  };
}

function usesVariables(node: Node): boolean {
  if (node.type === 'scalar') return node.text.includes('${');
  if (node.type === 'list') return node.items.some(usesVariables);
  if (node.type !== 'mapping') return false;
  for (const [key, value] of node.entries) if (key.includes('${') || usesVariables(value)) return true;
  return false;
}

/** Replaces variables in parsed scalars and keys, so that a value can never change a document's structure. */
export function substituter({ values, incomplete }: Variables, report: Report): (node: Node) => Node {
  const expand = expanderOf(values);

  const attempt = (text: string, place: Place): string | undefined => {
    try {
      return expand(text, place);
    } catch (error) {
      if (!(error instanceof BadVariable)) throw error;
      if (error.unset === undefined) report.error('bad-variable', place, error.message);
      else if (!incomplete) {
        const unnamed = 'This uses a variable that is not set. Set it under variables in trueup.yaml.';
        // A password with a `${` in it would give away a piece of itself.
        const mayBeSecret = looksSecret(fieldAt(place)) && !/^[A-Z][A-Z\d_]*$/.test(error.unset);
        report.error('unset-variable', place, mayBeSecret ? unnamed : error.message);
      }
      return undefined;
    }
  };

  const substitute = (node: Node): Node => {
    if (node.type === 'list') return { ...node, items: node.items.map(substitute) };
    if (node.type === 'scalar' && node.text.includes('${')) {
      const text = attempt(node.text, node.place);
      return text === undefined ? broken(node.place) : { ...node, text };
    }
    if (node.type !== 'mapping') return node;
    const entries = new Map<string, Node>();
    for (const [written, value] of node.entries) {
      const key = attempt(written, value.place);
      if (key === undefined) continue;
      if (entries.has(key))
        report.error(
          'duplicate-key',
          value.place,
          'With its variables replaced, this key repeats another. Remove one.',
        );
      entries.set(key, substitute(value));
    }
    return mapping(node.place, entries);
  };
  return (root) => (usesVariables(root) ? substitute(root) : root);
}
