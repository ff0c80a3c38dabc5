import type { Ports } from '../context.ts';
import type { Summary } from '../status/summary.ts';

export const enqueueNotices = (ports: Ports<'channels' | 'forge'>, summary: Summary) =>
  Promise.resolve(void [ports, summary]);

export const notify = (ports: Ports<'channels' | 'forge'>) => Promise.resolve(void ports);
