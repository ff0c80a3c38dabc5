import { FEWEST_ALIKE } from '../alike.ts';
import { budgetOf, type Spend } from './text.ts';

/** A part of a comment that has a row for each resource, and can do without its last rows. */
export interface Section {
  readonly rows: readonly string[];
  /** All its rows get room before any section that is not grave. */
  readonly isGrave: boolean;
  readonly textWith: (rows: readonly string[]) => string;
}

function countThatFit(rows: readonly string[], spend: Spend): number {
  const cut = rows.findIndex((row) => spend([row], String).omitted.length > 0);
  return cut < 0 ? rows.length : cut;
}

/**
 * Gives each section room in turn. Long ones share `bytesForRows` at first, so that thousands of names do not
 * crowd out another change. `finish` gives them what is left by then, and returns the text of all that fit.
 */
export function fitSections<S extends Section>(sections: readonly S[], spend: Spend, bytesForRows: number) {
  const share = bytesForRows / sections.filter(({ rows }) => rows.length > FEWEST_ALIKE).length;
  const counts = new Map<S, number>();
  const admit = (section: S) => {
    const [first, rest] = [section.rows.slice(0, FEWEST_ALIKE), section.rows.slice(FEWEST_ALIKE)];
    if (spend([section.textWith(first)], String).omitted.length > 0) return;
    const wanted = rest.slice(0, countThatFit(rest, budgetOf(share)));
    counts.set(section, first.length + countThatFit(wanted, spend));
  };
  const extend = () => {
    for (const [section, count] of counts)
      counts.set(section, count + countThatFit(section.rows.slice(count), spend));
  };
  sections.filter(({ isGrave }) => isGrave).forEach(admit);
  extend();
  sections.filter(({ isGrave }) => !isGrave).forEach(admit);
  return {
    omitted: sections.filter((section) => !counts.has(section)),
    finish: () => {
      extend();
      return sections
        .filter((section) => counts.has(section))
        .map((section) => ({ section, text: section.textWith(section.rows.slice(0, counts.get(section))) }));
    },
  };
}
