import ts from 'typescript';

/** A type as an SDK declares it, under the names that its client uses. */
export type SdkType =
  | { readonly is: 'string' | 'number' | 'boolean' | 'date' | 'unknown' }
  | { readonly is: 'enum'; readonly values: readonly string[]; readonly closed: boolean }
  | { readonly is: 'array' | 'map'; readonly of: SdkType }
  /** Several names are the variants of a polymorphic model. */
  | { readonly is: 'model'; readonly names: readonly string[] };

export interface Property {
  readonly name: string;
  readonly type: SdkType;
  readonly description: string | undefined;
  readonly required: boolean;
  readonly readOnly: boolean;
}

export interface Model {
  readonly description: string | undefined;
  /** Every model that it extends, directly or not. */
  readonly ancestors: readonly string[];
  /** Inherited ones first. */
  readonly properties: readonly Property[];
}

type Declaration = ts.InterfaceDeclaration | ts.TypeAliasDeclaration | ts.EnumDeclaration;

const BUILT_IN: Readonly<Record<string, SdkType>> = {
  Date: { is: 'date' },
  // Bytes travel as base64.
  Uint8Array: { is: 'string' },
};

const KEYWORDS = new Map<ts.SyntaxKind, SdkType>([
  [ts.SyntaxKind.StringKeyword, { is: 'string' }],
  [ts.SyntaxKind.NumberKeyword, { is: 'number' }],
  [ts.SyntaxKind.BooleanKeyword, { is: 'boolean' }],
]);

const READ_ONLY_NOTE = /NOTE: This property will not be serialized\.[^]*$/;

/**
 * Reads the models in an SDK's `.d.ts` text. Syntax is enough, since the file imports nothing that a model
 * uses, and the type checker would reduce every open enum to `string`.
 */
export function readModels(text: string): (name: string) => Model {
  const file = ts.createSourceFile('models.d.ts', text, ts.ScriptTarget.Latest, true);
  const declarations = new Map(file.statements.filter(isDeclaration).map((node) => [node.name.text, node]));

  function modelNamed(name: string): Model {
    const declaration = declarations.get(name);
    if (!declaration || ts.isEnumDeclaration(declaration)) throw new Error(`The SDK has no model ${name}.`);
    const { bases, members } = partsOf(declaration);
    const inherited = bases.map(modelNamed);
    const properties = [
      ...inherited.flatMap((base) => base.properties),
      ...members.filter(ts.isPropertySignature).map(propertyOf),
    ];
    return {
      description: descriptionOf(declaration),
      ancestors: [...bases, ...inherited.flatMap((base) => base.ancestors)],
      properties: [...new Map(properties.map((property) => [property.name, property])).values()],
    };
  }

  const propertyOf = (member: ts.PropertySignature): Property => ({
    name: ts.isStringLiteral(member.name) ? member.name.text : member.name.getText(),
    type: typeOf(member.type),
    description: descriptionOf(member),
    required: member.questionToken === undefined,
    readOnly: member.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ReadonlyKeyword) ?? false,
  });

  function typeOf(node: ts.TypeNode | undefined): SdkType {
    if (!node) return { is: 'unknown' };
    if (ts.isParenthesizedTypeNode(node)) return typeOf(node.type);
    if (ts.isArrayTypeNode(node)) return { is: 'array', of: typeOf(node.elementType) };
    if (ts.isUnionTypeNode(node)) return unionOf(node.types.filter((type) => !isNull(type)).map(typeOf));
    if (ts.isLiteralTypeNode(node) && ts.isStringLiteral(node.literal))
      return { is: 'enum', values: [node.literal.text], closed: true };
    if (ts.isTypeLiteralNode(node))
      return { is: 'map', of: typeOf(node.members.find(ts.isIndexSignatureDeclaration)?.type) };
    if (!ts.isTypeReferenceNode(node)) return KEYWORDS.get(node.kind) ?? { is: 'unknown' };
    const name = node.typeName.getText();
    return name === 'Record' ? { is: 'map', of: typeOf(node.typeArguments?.[1]) } : typeNamed(name);
  }

  function typeNamed(name: string): SdkType {
    const declaration = declarations.get(name);
    if (!declaration) return BUILT_IN[name] ?? { is: 'unknown' };
    const known = declarations.get(`Known${name}`);
    if (known && ts.isEnumDeclaration(known)) return { is: 'enum', values: valuesOf(known), closed: false };
    const isSynonym = ts.isTypeAliasDeclaration(declaration) && !ts.isIntersectionTypeNode(declaration.type);
    return isSynonym ? typeOf(declaration.type) : { is: 'model', names: [name] };
  }

  return modelNamed;
}

const isDeclaration = (node: ts.Node): node is Declaration =>
  ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);

const isNull = (node: ts.TypeNode) =>
  ts.isLiteralTypeNode(node) && node.literal.kind === ts.SyntaxKind.NullKeyword;

const valuesOf = ({ members }: ts.EnumDeclaration): string[] =>
  members.flatMap(({ initializer }) =>
    initializer && ts.isStringLiteral(initializer) ? [initializer.text] : [],
  );

/** Older SDKs write inheritance as `type Server = TrackedResource & { … }`. */
function partsOf(declaration: ts.InterfaceDeclaration | ts.TypeAliasDeclaration) {
  if (ts.isInterfaceDeclaration(declaration)) {
    const bases = declaration.heritageClauses?.flatMap(({ types }) => types) ?? [];
    return { bases: bases.map(({ expression }) => expression.getText()), members: [...declaration.members] };
  }
  const parts: readonly ts.TypeNode[] = ts.isIntersectionTypeNode(declaration.type)
    ? declaration.type.types
    : [declaration.type];
  return {
    bases: parts.filter(ts.isTypeReferenceNode).map(({ typeName }) => typeName.getText()),
    members: parts.filter(ts.isTypeLiteralNode).flatMap(({ members }) => members),
  };
}

function unionOf(members: readonly SdkType[]): SdkType {
  if (members.length === 1 && members[0]) return members[0];
  if (members.every((member) => member.is === 'enum')) {
    const closed = members.every((member) => member.closed);
    return { is: 'enum', values: members.flatMap(({ values }) => values), closed };
  }
  if (members.every((member): member is SdkType & { is: 'model' } => member.is === 'model'))
    return { is: 'model', names: members.flatMap(({ names }) => names) };
  return { is: 'unknown' };
}

function descriptionOf(node: ts.Node): string | undefined {
  const comment = ts.getJSDocCommentsAndTags(node).find(ts.isJSDoc)?.comment;
  const text = ts.getTextOfJSDocComment(comment) ?? '';
  return text.replace(READ_ONLY_NOTE, '').replace(/\s+/g, ' ').trim() || undefined;
}
