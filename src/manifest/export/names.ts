const LONGEST = 100;

/** Fit for a file on any system, and for a Key Vault secret. */
export const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, LONGEST)
    .replace(/^-|-$/g, '') || 'unnamed';

/** Hands out each name once, and numbers those that are asked for again. */
export function uniqueNames(existing: readonly string[] = []): (wanted: string) => string {
  const taken = new Set(existing);
  return (wanted) => {
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
    taken.add(name);
    return name;
  };
}
