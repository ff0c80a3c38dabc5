import type { CatalogType } from '../../../catalog/index.ts';
import { broken, child, entriesOf, nodeOf, type Mapping, type Node, type Text } from '../../source/node.ts';
import { fieldAt } from '../../source/place.ts';
import { readFields } from '../../values/read.ts';
import { fields, TEXT } from '../../values/shapes.ts';
import { asWritten, fieldOf } from '../../values/value.ts';
import type { Context } from '../dialect.ts';
import { applyTable, READ, type FieldTable } from '../field-table.ts';
import { secretName, vaultSecretFor } from '../stand-ins.ts';

const SECRET_KEY = fields({ name: TEXT, key: TEXT });

function readSecretKey(node: Node, context: Context): { name: Text; key: Text } | undefined {
  const value = readFields(node, SECRET_KEY, context);
  const [name, key] = ['name', 'key'].map((field) => asWritten(fieldOf(value, field)));
  if (name && key) return { name, key };
  if (!value.lossy)
    context.report.error(
      'missing-field',
      node.place,
      `${fieldAt(node.place)} names a key of a Secret. Set name and key.`,
    );
  return undefined;
}

/** A key of a Kubernetes Secret, as the Key Vault secret that stands in for it. */
export function secretAt(node: Mapping, namespace: string, context: Context): Node {
  // Anything else may be the secret itself, cut up by YAML, and is refused later without being quoted.
  if (!node.entries.has('name') && !node.entries.has('key')) return node;
  const found = readSecretKey(node, context);
  if (!found) return broken(node.place);
  const secret = vaultSecretFor([namespace, found.name.text, found.key.text], node.place, context);
  return nodeOf({ secret }, node.place);
}

const EXPORTS = ['configMaps', 'configMapExpressions', 'secretExpressions'];

const SECRETS_BY_NEED: Readonly<Record<string, FieldTable>> = {
  password: { 'secrets.fullyQualifiedDomainName': READ },
  kubeconfig: {
    'secrets.userCredentials': READ,
    'secrets.adminCredentials': { refused: 'trueup never fetches an admin kubeconfig. Use userCredentials.' },
  },
};

/** Reads `operatorSpec`, and returns the connection secret that it asks for. */
export function readOperatorSpec(
  spec: Mapping,
  kind: CatalogType,
  namespace: string,
  context: Context,
): Text | undefined {
  const { report } = context;
  const table = {
    ...Object.fromEntries(EXPORTS.map((field) => [field, READ])),
    ...SECRETS_BY_NEED[kind.connection?.needs ?? ''],
  };
  applyTable(spec, table, spec, report);
  for (const { place } of EXPORTS.flatMap((field) => child(spec, field) ?? [])) {
    const message = `trueup writes nothing into a cluster, so ${fieldAt(place)} is left out. Remove it, and read these values from Azure.`;
    report.warn('no-effect', place, message);
  }
  const [, destination] =
    entriesOf(child(spec, 'secrets')).find(([key]) => table[`secrets.${key}`] === READ) ?? [];
  const name = destination && readSecretKey(destination, context)?.name;
  return name && { text: secretName(namespace, name.text), place: name.place };
}
