import type { Decoded } from '../source/decode.ts';

/** Only the start of a file is looked at. */
const HEAD = 64 * 1024;

const LFS_POINTER = /^version https:\/\/\S+\n(ext-.*\n){0,10}oid sha256:/;
const ENCRYPTED = /^(GITCRYPT|\$ANSIBLE_VAULT;|age-encryption\.org|-----BEGIN (AGE|PGP))/;
/** SOPS leaves keys readable, so a Secret or a file of values still shows that it is no manifest. */
const SOPS = /\b(apiVersion|kind)["']?: *["']?ENC\[|^\{\s*"data": *"ENC\[/;

/** A line that says nothing of what follows: a comment, a separator, a directive or a template's. */
const PREAMBLE = /^\s*($|#|\/\/|%|---(\s|$)|\{[{%#])/;
const STRUCTURE = /^\s*([[{]|\/\*|[-?](\s|$))|:(\s|$)/;
const MANIFEST_KEY =
  /^[\s[{"'-]*(api_?version|kind|metadata|spec|items|lifecycle|dependsOn|connectionSecret)["']?\s*:/i;

function withoutPreamble(text: string): string[] {
  const lines = text.slice(0, HEAD).split('\n');
  const first = lines.findIndex((line) => !PREAMBLE.test(line));
  return first < 0 ? [] : lines.slice(first);
}

/** Tells a manifest from a page or a script that quotes one. */
export const startsLikeManifest = (text: string): boolean =>
  MANIFEST_KEY.test(withoutPreamble(text).join('\n'));

export const isEncrypted = (text: string): boolean => ENCRYPTED.test(text) || SOPS.test(text.slice(0, HEAD));

export const IN_LFS = 'is a Git LFS pointer';

/** Completes "This file …", where its content does not show whether manifests went into it. */
export function opacityOf({ file: { text }, faultAt }: Decoded): string | undefined {
  if (LFS_POINTER.test(text)) return IN_LFS;
  if (isEncrypted(text)) return 'is encrypted';
  if (faultAt !== undefined) return 'is not valid UTF-8 or UTF-16';
  const [first] = withoutPreamble(text);
  if (first === undefined) return text.length > HEAD ? undefined : 'is empty';
  return STRUCTURE.test(first) ? undefined : 'holds no YAML or JSON';
}
