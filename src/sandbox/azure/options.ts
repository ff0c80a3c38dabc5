export interface AzureOptions {
  /** Milliseconds. Operations end by this clock when the next call looks at it; there are no timers. */
  now?: () => number;
  operationMs?: number | ((operation: { type: string; method: string }) => number);
  retryAfterSeconds?: number;
  pageSize?: number;
  /** Still allow Single Server, Basic SKUs and old Kubernetes and PostgreSQL versions. */
  legacy?: boolean;
  throttling?: boolean;
  /** Tags that Azure Policy puts back on everything taggable. */
  policyTags?: Record<string, string>;
}

export type Settings = Required<Omit<AzureOptions, 'operationMs'>> & {
  operationMs: (operation: { type: string; method: string }) => number;
};

const slowTypes = /\/(flexibleServers|servers|managedClusters|agentPools)$/;

export function settingsFrom({ operationMs, ...options }: AzureOptions): Settings {
  return {
    now: options.now ?? (() => Date.now()),
    operationMs:
      typeof operationMs === 'function'
        ? operationMs
        : ({ type }) => operationMs ?? (slowTypes.test(type) ? 2000 : 200),
    retryAfterSeconds: options.retryAfterSeconds ?? 1,
    pageSize: options.pageSize ?? 100,
    legacy: options.legacy ?? true,
    throttling: options.throttling ?? false,
    policyTags: options.policyTags ?? {},
  };
}
