import { visit, type Document, type ErrorCode } from 'yaml';
import type { SourceFile } from './place.ts';

const QUOTE_IT = 'Put the value in quotes.';
const NO_COMMENT = 'JSON has no comments, and in YAML only # starts one. Remove the // or /* comment.';
const INDENTATION =
  'Check the indentation here and on the line above, that a space follows each colon, and that a value holding ": " is in quotes.';

/** The parser's own messages quote the source, which may hold a secret. These never do. */
const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces: YAML allows no tabs there.',
  BAD_INDENT: 'Line this up with its siblings, and close every bracket above it.',
  BAD_DQ_ESCAPE: 'A backslash in double quotes starts an escape. Double it, or use single quotes.',
  BAD_SCALAR_START: `A value cannot start with this character. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: INDENTATION,
  MULTILINE_IMPLICIT_KEY: INDENTATION,
  MISSING_CHAR:
    'A closing quote or bracket, a comma, a dash or a colon and its space is missing here or just above.',
  TAG_RESOLVE_FAILED: `A value that starts with "!" is a YAML tag. ${QUOTE_IT}`,
};

/** What the text around a syntax error gives away, most telling first. */
const SYMPTOMS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'It holds the ``` of a Markdown code block. Remove those lines.'],
  [/^(<{7}|={7}|>{7})/m, 'It holds the markers of a merge conflict. Resolve the conflict.'],
  [
    /[\u00A0\u2000-\u200B\u202F\u3000]/,
    'It holds a non-breaking or invisible space. Retype it as a plain one.',
  ],
  [/[\u2018\u2019\u201C\u201D]/, 'It holds typographic quotes. Retype them as plain ones.'],
  [/(?<!\$)[{[][^"'\n]{0,200}\$\{/, 'Between { } or [ ], a value with a ${VARIABLE} must be in quotes.'],
  [/^[ \t]*\/[/*]/m, NO_COMMENT],
];

const NEARBY = 120;

export function explainSyntax(code: ErrorCode, text: string, offset: number): string {
  const nearby = text.slice(Math.max(0, offset - NEARBY), offset + NEARBY);
  const symptom = SYMPTOMS.find(([pattern]) => pattern.test(nearby))?.[1];
  const advice = code === 'TAB_AS_INDENT' ? ADVICE[code] : (symptom ?? ADVICE[code]);
  return `This is not valid YAML or JSON. ${advice ?? 'Check the indentation, quotes and brackets here.'}`;
}

/** In the indentation, or right after a dash or a key. */
const ODD_SPACE = String.raw`^[ \t]*(?:-[ \t]+){0,9}(?:-|[\w"'./-]{1,200}:)?(?! )[\p{Zs}\p{Zl}\p{Zp}\p{Cf}\f\v]`;
const IN_YAML = new RegExp(String.raw`${ODD_SPACE}|^[ \t]*/(?=[/*])`, 'gmu');
const IN_JSON = new RegExp(String.raw`${ODD_SPACE}|(?<=^|[\s,{[])/(?=[/*])`, 'gmu');

const patternFor = ({ name }: SourceFile) => (/\.json$/i.test(name) ? IN_JSON : IN_YAML);

export const mayHoldLookalike = (file: SourceFile): boolean => file.text.search(patternFor(file)) >= 0;

/**
 * YAML takes an odd space or a `//` for the start of a key or a value, so the error would come
 * from somewhere else, if at all. Inside quotes or a block of text they are the author's own.
 */
export function findLookalike(
  document: Document.Parsed,
  file: SourceFile,
): { offset: number; message: string } | undefined {
  const [start, , end] = document.range;
  const text = file.text.slice(start, end);
  const pattern = patternFor(file);
  const nextFrom = (from: number) => {
    pattern.lastIndex = from - start;
    return pattern.test(text) ? start + pattern.lastIndex - 1 : Infinity;
  };

  let offset = nextFrom(start);
  if (offset === Infinity) return undefined;
  visit(document, {
    Scalar(_key, { type, range }) {
      if (range && type !== 'PLAIN' && range[0] <= offset && offset < range[1]) offset = nextFrom(range[1]);
    },
  });
  if (offset === Infinity) return undefined;
  const code = file.text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0');
  const oddSpace = `This is a non-breaking or invisible space (U+${code}), which YAML and JSON take for text. Replace each with a plain space.`;
  return { offset, message: file.text[offset] === '/' ? NO_COMMENT : oddSpace };
}
