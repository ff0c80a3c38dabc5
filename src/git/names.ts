export const NO_COMMIT = '0'.repeat(40);

// What `git check-ref-format` forbids. It also keeps out patterns, refspecs and revision syntax.
const forbiddenInRef = /[^!-~\u{80}-\u{10ffff}]|[~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/u;

/** A name that starts with `refs/` can never be taken for an option. */
export function assertFullRef(ref: string): void {
  if (!ref.startsWith('refs/') || forbiddenInRef.test(ref)) {
    throw new Error(`${JSON.stringify(ref)} is not a full Git ref such as refs/heads/main.`);
  }
}
