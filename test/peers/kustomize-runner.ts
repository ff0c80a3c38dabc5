import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, parseAllDocuments } from 'yaml';
import { catalog } from '../../src/catalog/index.ts';
import { Report } from '../../src/manifest/diagnostics/report.ts';
import { dialectsOf } from '../../src/manifest/dialects/registry.ts';
import { indexDialects } from '../../src/manifest/discover/recognise.ts';
import { scopeOf } from '../../src/manifest/discover/scope.ts';
import { kustomize } from '../../src/manifest/kustomize/index.ts';
import { NO_SETTINGS } from '../../src/manifest/settings.ts';
import { Budget } from '../../src/manifest/source/budget.ts';
import { NOWHERE } from '../../src/manifest/source/place.ts';
import { treeOf } from '../support/tree.ts';

const program = fileURLToPath(new URL('../../.tools/kustomize/bin/kustomize', import.meta.url));
const ours = indexDialects(dialectsOf(catalog));

/** Kustomize sorts its output, and our own kinds leave the build without a namespace. */
function comparable(documents) {
  for (const { apiVersion, metadata } of documents) if (apiVersion === 'trueup/v1') delete metadata.namespace;
  const keyOf = ({ apiVersion, kind, metadata, spec }) =>
    [apiVersion, kind, metadata.name, metadata.namespace, spec?.serial].join(' ');
  return documents.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
}

/** What the real program makes of the folder `top` among these files: `{ documents }` or `{ error }`. */
export function theirBuild(files) {
  if (!existsSync(program)) throw new Error('kustomize is not in .tools/. Run scripts/install-peers.sh.');
  const folder = mkdtempSync(join(tmpdir(), 'trueup-kustomize-'));
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    const options = { cwd: folder, env: { HOME: folder }, encoding: 'utf8' };
    const { status, stdout, stderr, error } = spawnSync(program, ['build', 'top'], options);
    if (error) throw error;
    if (status !== 0) return { error: stderr };
    return { documents: comparable(parseAllDocuments(stdout).map((document) => document.toJS())) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function jsonOf(node) {
  if (node.type === 'list') return node.items.map(jsonOf);
  if (node.type === 'mapping')
    return Object.fromEntries([...node.entries].map(([key, at]) => [key, jsonOf(at)]));
  if (node.type === 'null') return null;
  return node.style === 'plain' ? parse(node.text) : node.text;
}

/** The same from our build, with the codes of its errors. */
export async function ourBuild(files) {
  const [folder, report] = [{ tree: treeOf(files), path: 'top', nameOf: (path) => path }, new Report()];
  const settings = { ...NO_SETTINGS, kustomize: NOWHERE };
  const { built } = await kustomize(
    ours,
    folder,
    settings,
    scopeOf(folder, settings, report),
    new Budget(),
    report,
  );
  const errors = report.problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) return { error: errors[0].message, codes: errors.map(({ code }) => code) };
  return {
    documents: comparable(
      built.files.flatMap(({ documents }) => documents.flatMap(({ root }) => jsonOf(root))),
    ),
  };
}
