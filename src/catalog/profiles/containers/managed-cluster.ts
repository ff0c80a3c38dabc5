import {
  asList,
  asText,
  sameText,
  textAt,
  valueAt,
  withValue,
  type JsonObject,
} from '../../../core/json/value.ts';
import { each, type Profile } from '../../profile.ts';
import { provisioningHealth } from '../../health.ts';
import { kubernetesVersionRule, UPGRADE_CHANNEL } from './kubernetes-version.ts';
import { NETWORK_PROFILE, networkProfileRules } from './network-profile.ts';

/** `podCidrs` repeats `podCidr`, and Azure refuses a request in which the two disagree. */
function alignPodCidrs(request: JsonObject): JsonObject {
  const podCidr = textAt(request, `${NETWORK_PROFILE}.podCidr`);
  const podCidrs = asList(valueAt(request, `${NETWORK_PROFILE}.podCidrs`));
  if (podCidr === '' || podCidrs.length === 0 || podCidrs.includes(podCidr)) return request;
  const ipv6 = podCidrs.filter((cidr) => asText(cidr).includes(':'));
  return withValue(request, `${NETWORK_PROFILE}.podCidrs`, [podCidr, ...ipv6]);
}

export const managedCluster: Profile = {
  name: 'ManagedCluster',
  summary: 'An Azure Kubernetes Service cluster.',
  type: 'Microsoft.ContainerService/managedClusters',
  sdk: { package: '@azure/arm-containerservice', models: ['ManagedCluster'] },
  write: {
    patchesTags: true,
    availability: {
      'properties.kubernetesVersion': { create: 'kubernetes-version', update: 'kubernetes-upgrade' },
    },
    lacksToCreate: (body) =>
      ['dnsPrefix', 'fqdnSubdomain'].some((field) => valueAt(body, `properties.${field}`)) ||
      sameText(valueAt(body, 'sku.name'), 'Automatic')
        ? undefined
        : 'A new cluster needs properties.dnsPrefix.',
    prepare: alignPodCidrs,
  },
  delete: { holdsData: true },
  observe: {
    health: (live) =>
      provisioningHealth(live) === 'ready' && sameText(valueAt(live, 'properties.powerState.code'), 'Stopped')
        ? 'stopped'
        : provisioningHealth(live),
  },
  connection: {
    needs: 'kubeconfig',
    details: (_name, live) => ({
      endpoint: textAt(live, 'properties.privateFQDN') || textAt(live, 'properties.fqdn'),
    }),
  },
  whenOmitted: 'kept',
  fields: {
    ...networkProfileRules,
    ...each('properties', ['dnsPrefix', 'fqdnSubdomain', 'nodeResourceGroup'], {
      immutable: true,
      ignoresCase: true,
    }),
    ...each(
      'properties',
      [
        'diskEncryptionSetID',
        'linuxProfile.adminUsername',
        'windowsProfile.adminUsername',
        'apiServerAccessProfile.enablePrivateCluster',
      ],
      { immutable: true },
    ),
    ...each('properties', ['windowsProfile.adminPassword', 'aadProfile.serverAppSecret'], { secret: true }),
    ...each('properties', ['linuxProfile.ssh', 'httpProxyConfig'], { risk: 'restart' }),
    identity: { risk: 'restart' },
    'identity.userAssignedIdentities': { ignoresCase: true },
    'properties.enableRBAC': { immutable: true, default: true },
    'properties.kubernetesVersion': kubernetesVersionRule(
      'properties.currentKubernetesVersion',
      ({ effective, live }) =>
        sameText(effective(UPGRADE_CHANNEL), 'none') ? live(UPGRADE_CHANNEL) : effective(UPGRADE_CHANNEL),
    ),
    [UPGRADE_CHANNEL]: { default: 'none', unsetTo: 'none' },
    'properties.agentPoolProfiles[].spotMaxPrice': { float: true },
    'properties.servicePrincipalProfile.secret': { secret: true, risk: 'restart' },
    'properties.servicePrincipalProfile.clientId': {
      ignoresCase: true,
      ownedByAzure: ({ effective }) =>
        /assigned/i.test(asText(effective('identity.type')))
          ? 'the cluster has a managed identity'
          : undefined,
    },
    'properties.addonProfiles': { ignoresCase: true },
    'properties.addonProfiles.*.enabled': { unsetTo: false },
    'properties.addonProfiles.*.config': { ignoresCase: true },
    'properties.aadProfile.adminGroupObjectIDs': { ignoresCase: true, unsetTo: [] },
    'properties.apiServerAccessProfile.authorizedIPRanges': { unsetTo: [] },
    'properties.apiServerAccessProfile.privateDNSZone': { ignoresCase: true },
    // AKS adds its own ranges and endpoints, which the nodes must reach without the proxy.
    'properties.httpProxyConfig.noProxy': { azureAdds: (_entry, _neighbours, wasApplied) => !wasApplied },
    'properties.oidcIssuerProfile.enabled': {
      risk: 'irreversible',
      refuses: (from) =>
        from === true ? 'The OIDC issuer cannot be turned off again. Keep it true.' : undefined,
    },
    'properties.serviceMeshProfile.istio': {
      ownedByAzure: ({ effective }) =>
        sameText(effective('properties.serviceMeshProfile.mode'), 'Disabled')
          ? 'the mesh is disabled'
          : undefined,
    },
  },
  dropped: {
    [`${NETWORK_PROFILE}.dockerBridgeCidr`]: 'AKS no longer runs Docker.',
    'properties.enablePodSecurityPolicy': 'Kubernetes removed pod security policies in 1.25.',
  },
};
