import type { Generated } from '../../src/catalog/compile.ts';
import type { Schema } from '../../src/core/schema/rules.ts';
import { fileStem, NOTICE } from './names.ts';

export function kindModule(kind: string, sdkPackage: string, { apiVersion, schema }: Generated): string {
  return `// ${NOTICE}
// Shape and descriptions come from ${sdkPackage} (MIT, Microsoft Corporation).
import type { Generated } from '../compile.ts';

export const ${kind}: Generated = {
  apiVersion: "${apiVersion}",
  schema: ${literal(schema, '  ')},
};
`;
}

export function indexModule(kinds: readonly string[]): string {
  const sorted = kinds.toSorted();
  return `// ${NOTICE}
import type { Generated } from '../compile.ts';
${sorted.map((kind) => `import { ${kind} } from './${fileStem(kind)}.ts';`).join('\n')}

export const GENERATED: Record<string, Generated> = {
${sorted.map((kind) => `  ${kind},`).join('\n')}
};
`;
}

/** One line a field, so that a new SDK's diff reads as a list of the fields that changed. */
function literal(schema: Schema, indent: string): string {
  const { type, required, readOnly, description } = schema;
  const text =
    schema.type === 'string' ? { format: schema.format, closed: schema.closed, enum: schema.enum } : {};
  const parts = Object.entries({ type, required, readOnly, ...text, description })
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  if (schema.type === 'array' || schema.type === 'map') parts.push(`items: ${literal(schema.items, indent)}`);
  if (schema.type === 'object') {
    const lines = Object.entries(schema.fields).map(
      ([name, field]) => `${indent}  ${keyOf(name)}: ${literal(field, `${indent}  `)},\n`,
    );
    parts.push(`fields: {\n${lines.join('')}${indent}}`);
  }
  return `{ ${parts.join(', ')} }`;
}

const keyOf = (name: string) => (/^[a-z]\w*$/i.test(name) ? name : JSON.stringify(name));
