import { Document, isScalar, Scalar, visit } from 'yaml';
import type { Json, JsonObject } from '../../core/json/value.ts';

const LONGEST_FLOW_LIST = 60;
const PLAIN = /^(?!<<$|.*\{\{)[ -~]*$/;
/** JSON leaves these as they are: what breaks a line, cannot be seen, or would pass for a Helm template. */
export const MISLEADING = /[\u007f-\u009f\u2028\u2029\ufffd\p{Cf}]|(?<=\{)\{/gu;

/** Documents that our own reader, and any other, reads back as the same text. */
export const toYaml = (documents: readonly JsonObject[]): string => documents.map(format).join('---\n');

/** So that the loader takes nothing in it for a variable or an expression. */
export const asLiteral = (text: string): string => text.replaceAll('${', () => '$${');

export function format(value: Json): string {
  // Quoting for YAML 1.1 as well keeps `off` and `no` text in every editor.
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      if (!PLAIN.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
      node.value = asLiteral(node.value);
    },
    Map(_key, node) {
      node.flow =
        node.items.length === 0 ||
        (node.items.every(({ value }) => isScalar(value)) &&
          ['ref', 'secret', 'role'].some((key) => node.has(key)));
    },
    Seq(_key, node) {
      node.flow = node.items.every(isScalar) && node.toString().length <= LONGEST_FLOW_LIST;
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  return text.replace(
    MISLEADING,
    (found) => `\\U${(found.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`,
  );
}
