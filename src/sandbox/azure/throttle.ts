import { type Call, type Headers, Refusal } from './http.ts';
import type { Settings } from './options.ts';

interface Limit {
  method: RegExp;
  /** What the path matches is also what the bucket is shared by. */
  scope: RegExp;
  size: number;
  perSecond: number;
  code: string;
  header?: string;
}

const arm = (header: string, method: RegExp, size: number, perSecond: number): Limit => ({
  method,
  scope: /^\/subscriptions\/[^/]+/,
  size,
  perSecond,
  code: 'SubscriptionRequestsThrottled',
  header: `x-ms-ratelimit-remaining-subscription-${header}`,
});

const network = (method: RegExp, perFiveMinutes: number): Limit => ({
  method,
  scope: /^\/subscriptions\/[^/]+(?=.*\/providers\/microsoft\.network\/)/,
  size: perFiveMinutes,
  perSecond: perFiveMinutes / 300,
  code: 'TooManyRequests',
});

const aks = (method: RegExp, scope: RegExp, size: number, perSecond: number): Limit => ({
  method,
  scope,
  size,
  perSecond,
  code: 'Throttled',
});

const limits = [
  arm('reads', /GET|HEAD/, 250, 25),
  arm('writes', /PUT|PATCH|POST/, 200, 10),
  arm('deletes', /DELETE/, 200, 10),
  network(/GET/, 10_000),
  network(/PUT|PATCH|DELETE/, 1000),
  aks(/PUT/, /^.*\/managedclusters\/[^/]+(\/agentpools\/[^/]+)?$/, 20, 1 / 60),
  aks(/GET/, /^.*\/managedclusters\/[^/]+$/, 60, 1),
  aks(/GET/, /^.*\/resourcegroups\/.*\/managedclusters$/, 60, 1),
  aks(/GET/, /^\/subscriptions\/[^/]+\/providers\/[^/]+\/managedclusters$/, 500, 1),
  aks(/GET/, /^.*\/microsoft\.containerservice(?=\/locations\/[^/]+\/operations\/)/, 200, 2),
  aks(/GET|POST|DELETE/, /^\/subscriptions\/[^/]+(?=.*\/managedclusters\/[^/]+\/)/, 60, 1),
];

/** Azure's documented token buckets. The result pays for one call and gives the headers of its reply. */
export function createThrottle(settings: Settings) {
  const buckets = new Map<string, { tokens: number; time: number }>();

  return ({ method, path }: Call): Headers => {
    if (!settings.throttling) return {};
    const time = settings.now();
    const charges = limits.flatMap((limit, index) => {
      const scope = limit.method.test(method) && limit.scope.exec(path.toLowerCase())?.[0];
      if (!scope) return [];
      const key = `${index} ${scope}`;
      const last = buckets.get(key) ?? { tokens: limit.size, time };
      const tokens = Math.min(limit.size, last.tokens + ((time - last.time) / 1000) * limit.perSecond);
      return [{ limit, key, tokens }];
    });

    const empty = charges.find(({ tokens }) => tokens < 1);
    if (empty) {
      const retryAfter = Math.ceil((1 - empty.tokens) / empty.limit.perSecond);
      const reason = `Too many requests. Please try again after '${retryAfter}' seconds.`;
      throw new Refusal(429, empty.limit.code, reason, { retryAfter });
    }

    const headers: Headers = {};
    for (const { limit, key, tokens } of charges) {
      buckets.set(key, { tokens: tokens - 1, time });
      if (limit.header) headers[limit.header] = String(Math.floor(tokens - 1));
    }
    return headers;
  };
}
