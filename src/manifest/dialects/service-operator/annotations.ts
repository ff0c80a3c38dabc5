import { GUID } from '../../../core/id.ts';
import { sameText } from '../../../core/json/value.ts';
import { child, textIn, type Node, type Text } from '../../source/node.ts';
import { readValue } from '../../values/read.ts';
import { oneOf } from '../../values/shapes.ts';
import type { Context, Manifest, StatedLifecycle } from '../dialect.ts';

const POLICY = oneOf('manage', 'skip', 'detach-on-delete');
const SUBSCRIPTION_KEY = 'AZURE_SUBSCRIPTION_ID';

export const namespaceOf = ({ root }: Manifest): string =>
  textIn(child(root, 'metadata', 'namespace')) || 'default';

const annotation = (root: Node | undefined, name: string) =>
  child(root, 'metadata', 'annotations', `serviceoperator.azure.com/${name}`);

/** The manifest's own policy, or else its namespace's. */
export function lifecycleOf(manifest: Manifest, context: Context): StatedLifecycle {
  const namespace = context.companion({ kind: 'Namespace', name: namespaceOf(manifest) });
  const written = annotation(manifest.root, 'reconcile-policy') ?? annotation(namespace, 'reconcile-policy');
  const policy = readValue(written, POLICY, context)?.json;

  const ifExists = readValue(annotation(manifest.root, 'reconcile-policy-if-exists'), POLICY, context);
  if (ifExists && !sameText(ifExists.json, policy ?? 'manage')) {
    const message =
      'reconcile-policy-if-exists is not supported. Set reconcile-policy, or remove this: taking over a resource that differs from Git waits for approval anyway.';
    context.report.error('unsupported-field', ifExists.place, message);
  }
  if (sameText(policy, 'skip')) return { observe: true };
  return sameText(policy, 'detach-on-delete') ? { deletion: 'orphan' } : {};
}

function subscriptionIn(secret: Node | undefined): string | undefined {
  const decoded = Buffer.from(textIn(child(secret, 'data', SUBSCRIPTION_KEY)), 'base64').toString();
  const written = textIn(child(secret, 'stringData', SUBSCRIPTION_KEY)) || decoded.trim();
  return GUID.test(written) ? written : undefined;
}

/** What Git tells of the credential that the operator would use for a manifest. */
export type Credential =
  | { readonly is: 'shown'; readonly subscription: Text }
  /** There is one, but its Secret is elsewhere or encrypted. */
  | { readonly is: 'hidden'; readonly name: Text }
  | { readonly is: 'absent' };

/** The annotated Secret, then the namespace's, then the operator's own. No place is ever one in a Secret. */
export function credentialOf(manifest: Manifest, { companion }: Context): Credential {
  const named = annotation(manifest.root, 'credential-from');
  const { place } = named ?? child(manifest.root, 'metadata', 'namespace') ?? manifest.root;
  const secretAt = (path: string) => {
    const [name = '', namespace = namespaceOf(manifest)] = path.split('/').reverse();
    return companion({ kind: 'Secret', namespace, name });
  };
  const path =
    textIn(named) || ['aso-credential', 'azureserviceoperator-system/aso-controller-settings'].find(secretAt);
  if (path === undefined) return { is: 'absent' };
  const text = subscriptionIn(secretAt(path));
  return text
    ? { is: 'shown', subscription: { text, place } }
    : { is: 'hidden', name: { text: path.includes('/') ? path : `${namespaceOf(manifest)}/${path}`, place } };
}
