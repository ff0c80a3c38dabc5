import { child, textIn, type Text } from '../../source/node.ts';
import { describePlace } from '../../source/place.ts';
import { TEXT } from '../../values/shapes.ts';
import { asWritten } from '../../values/value.ts';
import type { Context, KindReader, Manifest } from '../dialect.ts';
import { namespaceOf, readAt } from '../managed-resource.ts';
import { providerConfigOf, useDefaultSubscription } from '../stand-ins.ts';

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

/** That of its provider config, or else the inherited one. Nothing means the default. */
export function subscriptionOf(manifest: Manifest, inherited: Text | undefined, context: Context) {
  const reference = child(manifest.root, 'spec', 'providerConfigRef');
  const isNamespaced = namespaceOf(manifest) !== undefined;
  const isShared = isNamespaced && textIn(child(reference, 'kind')) !== 'ProviderConfig';
  const { text: name, place } = providerConfigOf(manifest);
  const [config, ...others] = context
    .select(
      isShared ? 'ClusterProviderConfig' : 'ProviderConfig',
      // A manifest of a namespaced group that names no namespace is filed under `default`.
      { name, ...(isShared && { namespace: 'default' }) },
      manifest,
    )
    .filter(({ apiVersion }) => apiVersion === (isNamespaced ? NAMESPACED : LEGACY));

  const namedBy = (each: Manifest) => asWritten(readAt(each, 'spec.subscriptionID', TEXT, context));
  const subscription = config && namedBy(config);
  const rival = others.find((other) => namedBy(other)?.text !== subscription?.text);
  if (config && rival) {
    const message = `The provider config ${name} is also at ${describePlace(config.root.place)}, with another subscription. Remove or rename one.`;
    context.report.error('conflict', rival.root.place, message);
  }
  if (subscription ?? inherited) return subscription ?? inherited;
  const text = isNamespaced && !isShared ? `${namespaceOf(manifest) ?? ''}/${name}` : name;
  useDefaultSubscription(
    manifest,
    { text, place },
    'Commit a provider config with its subscriptionID.',
    context,
  );
  return undefined;
}
