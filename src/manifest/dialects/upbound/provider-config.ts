import { child, textIn, type Text } from '../../source/node.ts';
import { describePlace } from '../../source/place.ts';
import { TEXT } from '../../values/shapes.ts';
import { asWritten } from '../../values/value.ts';
import type { Context, KindReader, Manifest } from '../dialect.ts';
import { namespaceOf, readAt } from '../managed-resource.ts';

const [LEGACY, NAMESPACED] = ['azure.upbound.io/v1beta1', 'azure.m.upbound.io/v1beta1'];

/** Those of the Entra ID provider go by the same kinds, and are read only to be passed over. */
const API_VERSIONS = [LEGACY, NAMESPACED].flatMap((each) => [each, each.replace('azure', 'azuread')]);

/** These declare no resource. They are read for the subscription that they may name. */
export const PROVIDER_CONFIGS: Readonly<Record<string, KindReader>> = Object.fromEntries(
  ['ProviderConfig', 'ClusterProviderConfig'].map((kind) => [
    kind,
    { declares: kind, apiVersions: API_VERSIONS, translate: () => [] },
  ]),
);

/** Nothing if its provider config is not in Git, or keeps the subscription among its credentials. */
export function subscriptionOf(manifest: Manifest, context: Context): Text | undefined {
  const reference = child(manifest.root, 'spec', 'providerConfigRef');
  const isNamespaced = namespaceOf(manifest) !== undefined;
  const isShared = isNamespaced && textIn(child(reference, 'kind')) !== 'ProviderConfig';
  const name = textIn(child(reference, 'name')) || 'default';
  const [config, ...others] = context
    .select(
      isShared ? 'ClusterProviderConfig' : 'ProviderConfig',
      // A manifest of a namespaced group that names no namespace is filed under `default`.
      { name, ...(isShared && { namespace: 'default' }) },
      manifest,
    )
    .filter(({ apiVersion }) => apiVersion === (isNamespaced ? NAMESPACED : LEGACY));
  if (!config) return undefined;

  const namedBy = (each: Manifest) => asWritten(readAt(each, 'spec.subscriptionID', TEXT, context));
  const subscription = namedBy(config);
  const rival = others.find((other) => namedBy(other)?.text !== subscription?.text);
  if (rival) {
    const message = `The provider config ${name} is also at ${describePlace(config.root.place)}, with another subscription. Remove or rename one.`;
    context.report.error('conflict', rival.root.place, message);
  }
  return subscription;
}
