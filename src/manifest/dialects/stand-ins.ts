import { child, textIn, type Text } from '../source/node.ts';
import { describePlace, type Place } from '../source/place.ts';
import type { Context, Manifest } from './dialect.ts';

/* What stands in for something that another tool keeps in its cluster. Two such things never share one stand-in. */

/** Key Vault allows letters, digits and hyphens, and Kubernetes also dots and underscores. */
export const secretName = (...words: readonly string[]): string =>
  words.join('-').replace(/[^A-Za-z\d-]/g, '-');

/** The Key Vault secret for a namespace, a Secret and a key. */
export function vaultSecretFor(words: readonly string[], place: Place, { claim, report }: Context): string {
  const [name, text] = [secretName(...words), words.join('/')];
  const other = claim(`secret ${name.toLowerCase()}`, { text, place });
  if (other) {
    const message = `${text} and ${other.text}, at ${describePlace(other.place)}, would both be the Key Vault secret ${name}. Rename one.`;
    report.error('secret-conflict', place, message);
  }
  return name;
}

/** Two credentials whose subscriptions Git does not show may well be for two subscriptions. */
export function useDefaultSubscription(
  { dialect }: Manifest,
  credential: Text,
  wayOut: string,
  { claim, report }: Context,
): void {
  const other = claim(`subscription ${dialect.name}`, credential);
  if (!other) return;
  const message = `Git shows the subscription of neither ${credential.text} nor ${other.text}, at ${describePlace(other.place)}, and the default can stand for only one. ${wayOut}`;
  report.error('conflict', credential.place, message);
}

/** The provider config that a Crossplane provider would use for a manifest. */
export function providerConfigOf({ root }: Manifest): Text {
  const name = child(root, 'spec', 'providerConfigRef', 'name') ?? child(root, 'spec', 'providerRef', 'name');
  return { text: textIn(name) || 'default', place: (name ?? root).place };
}
