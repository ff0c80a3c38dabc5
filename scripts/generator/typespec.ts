import ts from 'typescript';
import type { Wire } from './wire.ts';

/**
 * Packages made from TypeSpec describe the wire as code. A model's deserializer names all its fields,
 * where its serializer leaves out the read-only ones:
 *
 *     return { enableRbac: item["enableRBAC"], ...(_propertiesDeserializer(item["properties"])) };
 */
export function typeSpecWire(modelsText: string, operations: readonly string[]): Wire {
  const file = ts.createSourceFile('models.js', modelsText, ts.ScriptTarget.Latest, true);
  const functions = new Map(
    file.statements.filter(ts.isFunctionDeclaration).map((node) => [node.name?.text.toLowerCase(), node]),
  );

  function pathsIn(deserializer: string): [property: string, path: string[]][] {
    const result = functions.get(deserializer.toLowerCase())?.body?.statements.find(ts.isReturnStatement);
    if (!result?.expression || !ts.isObjectLiteralExpression(result.expression)) return [];
    return result.expression.properties.flatMap((member): [string, string[]][] => {
      const key = /item\["(.+?)"\]/.exec(member.getText())?.[1];
      if (key === undefined) return [];
      if (!ts.isSpreadAssignment(member)) return [[member.name.getText(), [key]]];
      const flattened = /(\w+Deserializer)\(/.exec(member.getText())?.[1] ?? '';
      return pathsIn(flattened).map(([property, path]) => [property, [key, ...path]]);
    });
  }

  return {
    pathOf: (model, property) => pathsIn(`${model}Deserializer`).find(([name]) => name === property)?.[1],

    apiVersionOf(model) {
      const reader = new RegExp(`return ${model}Deserializer\\(`, 'i');
      return /apiVersion \?\? "(.+?)"/.exec(operations.find((text) => reader.test(text)) ?? '')?.[1];
    },
  };
}
