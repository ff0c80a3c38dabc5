import { idKey } from '../../core/id.ts';
import { parsePath, valueAtPath } from '../../core/json/path.ts';
import { asObject } from '../../core/json/value.ts';
import { indexById } from '../../core/plan/order.ts';
import { lookupsIn, secretsIn, UNKNOWN } from '../../core/schema/walk.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Text } from '../source/node.ts';
import { describePlace } from '../source/place.ts';
import { checkSecretName } from '../values/names.ts';
import { trail } from '../values/value.ts';
import type { Merged } from './merge.ts';

export function secretsOf({ kind, body, initial }: Merged): (Text & { readonly generate?: boolean })[] {
  return [body, ...(initial ? [initial] : [])].flatMap((value) =>
    secretsIn(kind.shape, asObject(value.json)).map(({ value: { secret, generate }, path }) => ({
      text: secret,
      generate,
      place: (trail(value, path).at(-1) ?? value).place,
    })),
  );
}

/** Some services show a secret that they were sent, so a `ref` to its field would put it in the plan. */
export function checkSecretsAreNotRead(resources: readonly Merged[], report: Report): void {
  const secretsAt = (each: Merged) => secretsIn(each.kind.shape, asObject(each.body.json));
  const holders = indexById(
    resources.filter((each) => each.kind.shape.cautious && secretsAt(each).length > 0),
  );
  for (const { kind, body } of holders.size > 0 ? resources : []) {
    for (const { value, path } of lookupsIn(kind.shape, asObject(body.json))) {
      const declared = valueAtPath(holders.get(idKey(value.ref))?.body.json, parsePath(value.field) ?? []);
      if (secretsIn(UNKNOWN, { declared: declared ?? null }).length === 0) continue;
      const message =
        'This field cannot be read, as it holds a secret. Use the same { secret: name } in both places.';
      report.error('bad-reference', (trail(body, path).at(-1) ?? body).place, message);
    }
  }
}

/** Each Key Vault secret has at most one writer. Key Vault ignores the case of names. */
export function checkSecrets(resources: readonly Merged[], report: Report): void {
  const inputs = new Map<string, Text>();
  const generators = new Map<string, Text & { readonly id: string }>();
  const outputs = new Map<string, Text>();
  const clash = ({ text, place }: Text, other: Text, what: string) =>
    report.error(
      'secret-conflict',
      place,
      `The secret ${text} is also ${what} at ${describePlace(other.place)}. Give each a name of its own.`,
    );

  for (const resource of resources) {
    for (const secret of secretsOf(resource)) {
      const name = secret.text.toLowerCase();
      inputs.set(name, secret);
      if (!secret.generate) continue;
      const other = generators.get(name);
      if (!other) generators.set(name, { ...secret, id: resource.id });
      else if (other.id !== resource.id) clash(secret, other, 'generated');
    }
  }

  for (const { kind, connectionSecret: output } of resources) {
    if (!output || !checkSecretName(output, report)) continue;
    const name = output.text.toLowerCase();
    const [input, other] = [inputs.get(name), outputs.get(name)];
    if (!kind.connection)
      report.error(
        'unsupported-field',
        output.place,
        `A ${kind.name} has no connection details: only servers and clusters do. Remove this.`,
      );
    else if (input) clash(output, input, 'an input');
    else if (other) clash(output, other, 'a connection secret');
    else outputs.set(name, output);
  }
}
