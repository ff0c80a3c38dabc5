import { ParseError } from '@marcbachmann/cel-js';
import type { Code } from '../diagnostics/report.ts';
import { inFigures, LIMITS } from '../limits.ts';
import type { Expression } from './cel.ts';

/** Why a value cannot be worked out. Without a message, its cause has been reported. */
export class Unresolved extends Error {
  constructor(
    readonly code: Code,
    message = '',
  ) {
    super(message);
  }
}

/** `${NAME:=fallback}` */
export interface Variable {
  readonly name: Template;
  readonly fallback?: Template;
}

export type Template = readonly (string | Variable | Expression)[];

export const ESCAPE = 'Write $${ for a literal ${.';
const VARIABLE = /^([^:]*)(?::[=-](.*))?$/s;

function closingBrace(text: string, from: number): number {
  for (let at = from, open = 1; at < text.length; at++) {
    if (text.startsWith('${', at)) open += text[at + 2] === '{' && text[at - 1] !== '$' ? 2 : 1;
    else if (text[at] === '}' && --open === 0) return at;
  }
  throw new Unresolved('bad-variable', `A \${ is never closed. Add the }. ${ESCAPE}`);
}

/** An expression may hold `}}` itself, in a text or a map, so it ends at the first after which it parses. */
function expressionAt(text: string, from: number, compile: (source: string) => Expression) {
  let failure: unknown;
  const reach = text.slice(from, from + LIMITS.expressionLength + 2);
  for (let end = reach.indexOf('}}'); end >= 0; end = reach.indexOf('}}', end + 1)) {
    try {
      return { part: compile(reach.slice(0, end)), end: from + end + 2 };
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      failure ??= error;
    }
  }
  if (failure instanceof ParseError) throw failure;
  const most = inFigures(LIMITS.expressionLength);
  throw new Unresolved(
    'bad-expression',
    `A \${{ is not closed within ${most} characters. Add the }}. ${ESCAPE}`,
  );
}

/** Splits a text into what is literal, its variables and its expressions. */
export function parseTemplate(text: string, compile: (source: string) => Expression, depth = 0): Template {
  if (depth > LIMITS.nesting)
    throw new Unresolved(
      'bad-variable',
      `Variables are nested more than ${LIMITS.nesting} deep. Flatten them.`,
    );

  function partAt(at: number, isEscaped: boolean): { part: Template[number]; end: number } {
    if (isEscaped) return { part: '{', end: at + 2 };
    if (text[at + 2] === '{') return expressionAt(text, at + 3, compile);
    const end = closingBrace(text, at + 2);
    const [, name = '', fallback] = VARIABLE.exec(text.slice(at + 2, end)) ?? [];
    const inner = (each: string) => parseTemplate(each, compile, depth + 1);
    return {
      part: { name: inner(name), fallback: fallback === undefined ? undefined : inner(fallback) },
      end: end + 1,
    };
  }

  const parts: Template[number][] = [];
  let done = 0;
  for (let at = text.indexOf('${'); at >= 0; at = text.indexOf('${', done)) {
    const { part, end } = partAt(at, at > done && text[at - 1] === '$');
    parts.push(text.slice(done, at), part);
    done = end;
  }
  return [...parts, text.slice(done)].filter((part) => part !== '');
}
