import { sameText, type Json } from '../../core/json/value.ts';
import type { Shape, ShapeOf } from '../../core/schema/rules.ts';
import type { Report } from '../diagnostics/report.ts';
import { quote } from '../diagnostics/secrecy.ts';
import { didYouMean, listOf, slipFor } from '../diagnostics/suggest.ts';
import type { Scalar } from '../source/node.ts';
import { fieldAt } from '../source/place.ts';

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;

/** Gives a scalar the schema's type, from its source text. Nothing, once it has reported why it cannot. */
export function readScalar(node: Scalar, shape: Shape, report: Report): Json | undefined {
  if (shape.type === 'string') return readText(node, shape, report);
  if (shape.type !== 'boolean' && shape.type !== 'number') return untyped(node, report);
  const text = node.text.trim();
  const value = shape.type === 'boolean' ? booleanOf(text) : numberOf(text, shape);
  if (value === undefined) {
    const number = isFloat(shape) ? 'a number, such as 0.5' : 'a whole number, in digits alone';
    const expected = shape.type === 'boolean' ? 'true or false' : number;
    report.error(
      'wrong-type',
      node.place,
      `${quote(text)} does not fit: ${fieldAt(node.place)} takes ${expected}.`,
    );
  }
  return value;
}

export const booleanOf = (text: string) => TRUE.test(text) || (FALSE.test(text) ? false : undefined);

/** The SDKs do not tell whole numbers from others. */
const isFloat = ({ float, cautious }: Shape) => float ?? cautious;

function numberOf(text: string, shape: Shape): number | undefined {
  const number = NUMBER.test(text) ? Number(text) : NaN;
  return (isFloat(shape) ? Number.isFinite(number) : Number.isSafeInteger(number)) ? number : undefined;
}

/** Where the schema says nothing, YAML's own rules decide. */
function untyped({ text, style, place }: Scalar, report: Report): Json {
  if (style !== 'plain') return text;
  if (/^(true|false)$/i.test(text)) return TRUE.test(text);
  if (!NUMBER.test(text) || !Number.isFinite(Number(text))) return text;
  if (String(Number(text)) === text) return Number(text);
  const message = `No schema says whether ${fieldAt(place)} is text or a number, and as a number it would lose digits, so it is sent as text. Put it in quotes, or write the number in its shortest form.`;
  report.warn('unknown-value', place, message);
  return text;
}

function readText(node: Scalar, shape: ShapeOf<'string'>, report: Report): string | undefined {
  const trimmed = node.text.trim();
  if (shape.enum) return isAccepted({ ...node, text: trimmed }, shape, report) ? trimmed : undefined;
  if (node.style === 'plain' && /^[\u2018\u201C\u201E].*[\u2019\u201C\u201D]$/.test(trimmed)) {
    const message =
      'YAML takes typographic quotes as part of the value. Retype them as plain quotes, or put plain ones around them.';
    report.error('bad-value', node.place, message);
    return undefined;
  }
  // `>` and `|` keep a final newline that nobody means to end a single word with.
  const isWord = node.style === 'block' && !/\s/.test(trimmed);
  return isWord || node.style === 'plain' ? trimmed : node.text;
}

function isAccepted({ text, place }: Scalar, shape: ShapeOf<'string'>, report: Report): boolean {
  const known = shape.enum ?? [];
  const isKnown = (word: string) => known.some((each) => sameText(each, word.trim()));
  // Some are flags, which Azure takes several of, as in `Logging, Metrics`.
  if (isKnown(text) || (!shape.closed && text.split(',').every(isKnown))) return true;
  const slip = slipFor(text, known);
  const unknown = `${quote(text)} is not a known value of ${fieldAt(place).replace(/^An entry of /, '')}.`;
  if (slip !== undefined) report.error('bad-value', place, `${unknown} Did you mean ${slip}?`);
  else if (shape.closed)
    report.error('bad-value', place, `${unknown}${didYouMean(text, known)} Use one of ${listOf(known)}.`);
  else
    report.warn(
      'unknown-value',
      place,
      `${unknown} It is sent as written. Check it against ${listOf(known)}.`,
    );
  return slip === undefined && !shape.closed;
}
