import type { Question } from '../../core/resource-type.ts';

/** What only Azure knows, and no resource body tells. Each call throws when Azure cannot be asked. */
export interface AvailabilityCheck {
  /** Why a value that is about to be written to the resource `id` cannot be had, if it cannot. */
  whyUnavailable(id: string, question: Question): Promise<string | undefined>;
  /** A cluster user's kubeconfig, never the administrator's. */
  kubeconfig(clusterId: string): Promise<string>;
}
