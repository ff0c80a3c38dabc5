import { createAzure } from '../../../src/sandbox/azure/index.ts';

export const SUBSCRIPTION = '/subscriptions/00000000-0000-0000-0000-000000000000';
export const GROUP = `${SUBSCRIPTION}/resourceGroups/Shop`;
export const location = 'uksouth';

export const networkId = (path) => `${GROUP}/providers/Microsoft.Network/${path}`;
export const postgresId = (path) => `${GROUP}/providers/Microsoft.DBforPostgreSQL/${path}`;
export const clusterId = (path) => `${GROUP}/providers/Microsoft.ContainerService/managedClusters/${path}`;

export const codeOf = (reply) => (reply.body?.error ?? reply.body)?.code;

/** An emulator on a clock that only the test moves, with a client for it. */
export function emulator(options = {}) {
  let time = Date.UTC(2030, 0, 1);
  const azure = createAzure({ now: () => time, ...options });
  const wait = (ms = 60_000) => (time += ms);

  function send(method, path, body?, headers = {}) {
    const url = new URL(path, 'http://127.0.0.1:1');
    if (!url.searchParams.has('api-version')) url.searchParams.set('api-version', '2025-05-01');
    return azure.handle({ method, url: url.href, headers, body });
  }

  const poll = (accepted) => send('GET', accepted.headers['azure-asyncoperation']);

  /** Sends a request and waits for its end: `Succeeded`, or the code that refused or failed it. */
  function finish(method, path, body?, headers?) {
    const first = send(method, path, body, headers);
    if (first.status >= 400) return codeOf(first);
    wait();
    if (!first.headers['azure-asyncoperation']) return 'Succeeded';
    const last = poll(first);
    return last.body.status === 'Succeeded' ? 'Succeeded' : codeOf(last);
  }

  return { ...azure, send, poll, finish, wait, properties: (id) => azure.get(id).properties };
}

export function withGroup(options = {}) {
  const azure = emulator(options);
  azure.put(GROUP, { location });
  return azure;
}

export const vnet = (properties = {}, prefix = '10.1.0.0/16') => ({
  location,
  properties: { addressSpace: { addressPrefixes: [prefix] }, ...properties },
});

export const subnet = (addressPrefix, properties = {}) => ({ properties: { addressPrefix, ...properties } });

export const rule = (priority, properties = {}) => ({
  properties: {
    priority,
    protocol: 'Tcp',
    access: 'Allow',
    direction: 'Inbound',
    sourcePortRange: '*',
    destinationPortRange: '443',
    sourceAddressPrefix: '*',
    destinationAddressPrefix: '*',
    ...properties,
  },
});

export const nic = (subnetId, properties = {}) => ({
  location,
  properties: {
    ipConfigurations: [{ name: 'main', properties: { subnet: { id: subnetId }, ...properties } }],
  },
});

const login = { administratorLogin: 'shop', administratorLoginPassword: 'First-passw0rd' };

export const flexibleServer = (properties = {}) => ({
  location,
  sku: { name: 'Standard_D2s_v3', tier: 'GeneralPurpose' },
  properties: { ...login, version: '16', storage: { storageSizeGB: 64 }, ...properties },
});

export const singleServer = (properties = {}) => ({
  location,
  sku: { name: 'GP_Gen5_2' },
  properties: { ...login, createMode: 'Default', version: '11', ...properties },
});

export const cluster = (properties = {}) => ({
  location,
  identity: { type: 'SystemAssigned' },
  properties: {
    dnsPrefix: 'shop',
    kubernetesVersion: '1.35',
    agentPoolProfiles: [{ name: 'system', mode: 'System', count: 1, vmSize: 'Standard_B2s' }],
    ...properties,
  },
});
