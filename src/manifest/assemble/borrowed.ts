import { groupByIds } from '../../core/plan/order.ts';
import { GROUP_TYPE, labelOf } from '../../core/id.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Draft } from '../dialects/dialect.ts';
import { describePlace } from '../source/place.ts';

/**
 * What a manifest would use as it is, had it been made in Azure, it also uses as it is when Git declares it.
 * So two clusters can share a group, or live in a network that has a manifest of its own.
 */
export function withoutBorrowed(drafts: readonly Draft[], report: Report): Draft[] {
  const wholes = drafts.filter(({ part }) => !part);
  const claim = ({ borrowedUnless }: Draft) => borrowedUnless?.tag ?? '';
  const yielding = new Set<Draft>();

  for (const rivals of groupByIds(wholes, ({ id }) => (id === undefined ? [] : [id])).values()) {
    // By name, so that the order of files decides nothing.
    const owner = rivals.reduce((first, each) => (claim(each) < claim(first) ? each : first));
    for (const draft of rivals.filter((each) => claim(each) !== claim(owner))) {
      yielding.add(draft);
      if (draft.kind.type === GROUP_TYPE) continue;
      const label = labelOf({ id: draft.id ?? '', kind: draft.kind.name });
      const message = `${label} is used as ${describePlace(owner.place)} declares it, and nothing written here changes it. If it is not meant to be shared, rename one.`;
      report.warn('no-effect', draft.place, message);
    }
  }
  return drafts.filter((draft) => !yielding.has(draft));
}
