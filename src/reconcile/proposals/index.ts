import type { Ports, PullPorts } from '../context.ts';
import type { Summary } from '../status/summary.ts';

export const requestProposals = (ports: Ports<'proposals'>, summary: Summary) =>
  Promise.resolve(void [ports, summary]);

export const propose = (ports: PullPorts & Ports<'proposals'>) => Promise.resolve(void ports);
