import type { Finding } from '../../core/diagnostic.ts';
import type { Resource } from '../../core/resource.ts';
import { kindOf } from '../index.ts';

/** What Azure would refuse, or what is probably a mistake, judged from Git alone. */
export function checkEstate(resources: readonly Resource[]): Finding[] {
  return resources.flatMap((resource): Finding[] => {
    const { retired } = kindOf(resource);
    if (retired === undefined) return [];
    return [{ id: resource.id, path: [], severity: 'warning', code: 'retired', message: retired }];
  });
}
