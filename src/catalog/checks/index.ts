import type { Finding } from '../../core/diagnostic.ts';
import type { Resource } from '../../core/resource.ts';
import type { LoadedCatalog } from '../catalog.ts';
import { bastionChecks } from './bastion.ts';
import { clusterProfileChecks } from './cluster-profile.ts';
import { clusterRangeChecks } from './cluster-ranges.ts';
import { dataStoreChecks } from './data-stores.ts';
import { dnsRecordChecks } from './dns-records.ts';
import { delegationChecks } from './delegations.ts';
import { resourceSetOf, type Check } from './resource-set.ts';
import { exposureChecks } from './exposure.ts';
import { firewallChecks } from './firewalls.ts';
import { flexibleServerChecks } from './flexible-server.ts';
import { gatewayChecks } from './gateways.ts';
import { kubernetesVersionChecks } from './kubernetes-versions.ts';
import { loadBalancerChecks } from './load-balancers.ts';
import { maintenanceChecks } from './maintenance.ts';
import { nameChecks } from './names.ts';
import { networkChecks } from './networks.ts';
import { peeringChecks } from './peerings.ts';
import { poolChecks } from './pools.ts';
import { privateAddressChecks } from './private-addresses.ts';
import { publicAddressChecks, repeatedLabels } from './public-addresses.ts';
import { retirementChecks } from './retired.ts';
import { repeatedGrants, roleChecks, subnetRoles } from './roles.ts';
import { routeChecks } from './routes.ts';
import { securityRuleChecks } from './security-rules.ts';
import { serverAccessChecks } from './server-access.ts';
import { singleServerChecks } from './single-server.ts';
import { subnetChecks } from './subnets.ts';
import { tagChecks } from './tags.ts';

export { checkAgainstParent } from './against-parent.ts';
export { checkName } from './names.ts';

/**
 * These compare a resource only with those that it is related to, directly or through others: by lying in the same
 * resource, by holding its id, or by holding the same id. A load of some files relies on that.
 */
const NEAR_CHECKS = [
  nameChecks,
  tagChecks,
  retirementChecks,
  networkChecks,
  subnetChecks,
  peeringChecks,
  delegationChecks,
  bastionChecks,
  publicAddressChecks,
  privateAddressChecks,
  loadBalancerChecks,
  gatewayChecks,
  firewallChecks,
  securityRuleChecks,
  routeChecks,
  exposureChecks,
  dnsRecordChecks,
  dataStoreChecks,
  clusterProfileChecks,
  clusterRangeChecks,
  poolChecks,
  maintenanceChecks,
  kubernetesVersionChecks,
  flexibleServerChecks,
  singleServerChecks,
  serverAccessChecks,
  roleChecks,
].flat();

/** These compare resources however far apart they are. */
const DISTANT_CHECKS = [repeatedLabels, repeatedGrants, subnetRoles];

const running =
  (checks: readonly Check[]) =>
  (catalog: LoadedCatalog, resources: readonly Resource[]): Finding[] => {
    const resourceSet = resourceSetOf(catalog, resources);
    return checks.flatMap((check) => [...check(resourceSet)]);
  };

/**
 * What can be told from Git alone: an error for what Azure is certain to refuse, a warning for what it may
 * refuse or what is probably a mistake.
 */
export const checkResources = running([...NEAR_CHECKS, ...DISTANT_CHECKS]);

/** The two halves of that. The first gives the same for related resources, with the others or without them. */
export const [checkRelated, checkUnrelated] = [running(NEAR_CHECKS), running(DISTANT_CHECKS)];
