import type { Folder } from '../discover/scope.ts';

/** The names of the kustomizations that led to a file, from the top, and then the file's own. */
export type Route = readonly string[];

/** `earlier` are the routes to the file in an earlier load. */
export type WhyNotRead = (file: string, earlier?: readonly Route[]) => string | undefined;

const stepsOf = (route: Route) => route.slice(1).map((listed, at) => [route[at] ?? '', listed] as const);

/** A file that is used twice is still read when one use is lost. To remove any file on the way is to mean that. */
export function withLostRoutes(folder: Folder, routes: readonly Route[], whyNotRead: WhyNotRead): WhyNotRead {
  const taken = new Set<string>();
  for (const route of routes) for (const step of stepsOf(route)) taken.add(step.join('\n'));
  let present: ReadonlySet<string> | undefined;
  const isThere = (file: string) =>
    (present ??= new Set(folder.tree.entries.map(({ path }) => folder.nameOf(path)))).has(file);

  function whyLost(earlier: readonly Route[]): string | undefined {
    const steps = earlier.filter((route) => route.every(isThere)).flatMap(stepsOf);
    const lost = steps.filter((step) => !taken.has(step.join('\n')));
    const [lister, listed] = lost.at(-1) ?? [];
    if (lister === undefined || listed === undefined) return undefined;
    const unread = lost.map(([, file]) => whyNotRead(file)).find(Boolean);
    return unread ?? `${listed} is still there, but is no longer read through ${lister}`;
  }

  // Every resource of a file asks.
  const reasons = new WeakMap<readonly Route[], string | undefined>();
  return (file, earlier = []) => {
    if (!reasons.has(earlier)) reasons.set(earlier, whyLost(earlier));
    return reasons.get(earlier) ?? whyNotRead(file);
  };
}
