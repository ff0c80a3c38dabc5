import { catalog } from '../../catalog/index.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { Report } from '../../manifest/diagnostics/report.ts';
import { didYouMean } from '../../manifest/diagnostics/suggest.ts';
import { splitKind, versionOf } from '../../manifest/dialects/native/kind.ts';
import { SETTINGS_FILE } from '../../manifest/index.ts';
import { folderSchema, kindNames, singleSchema } from '../../manifest/json-schema/index.ts';
import { NOWHERE } from '../../manifest/source/place.ts';
import { findEnvironments } from '../environments/find.ts';
import { loadFolder } from '../load-folder.ts';
import { failure, type Result } from '../output.ts';

export interface SchemaOptions {
  readonly for?: string;
}

export async function schema(wanted: string | undefined, options: SchemaOptions): Promise<Result> {
  if (wanted === undefined)
    return options.for === undefined ? printed(folderSchema(catalog)) : schemaFor(options.for);
  if (options.for !== undefined) return failure('usage', ['Give a kind or --for, and not both.']);
  const [problem, json] = [problemWith(wanted), singleSchema(catalog, wanted)];
  if (json && problem === undefined) return printed(json);
  const hint = didYouMean(splitKind(wanted).name, [...kindNames(catalog), SETTINGS_FILE]);
  return failure('usage', [
    problem ?? `There is no kind ${wanted}.${hint} Leave it out for a schema of all kinds.`,
  ]);
}

async function schemaFor(folder: string): Promise<Result> {
  const { environments = ['.'] } = (await findEnvironments(folder)) ?? {};
  const kinds = new Set<string>();
  let hasManifests = false;
  for (const below of environments) {
    // A manifest that is half written has errors, and is where completion is wanted most.
    const { files, resources } = await loadFolder(folder, { below });
    hasManifests ||= files.length > 0;
    for (const { kind } of resources) kinds.add(kind);
  }
  if (!hasManifests) return failure('usage', [`There are no manifests in ${folder}. Check --for.`]);
  const used = Array.from(kinds, (kind) => catalog.typeOf({ kind }));
  return printed(folderSchema(catalog, used));
}

/** What a manifest of this kind would be told. */
function problemWith(written: string): string | undefined {
  const { name, version } = splitKind(written);
  const [type, report] = [catalog.find(name), new Report()];
  if (type) versionOf(type, version, NOWHERE, report);
  return type?.failure ?? report.problems.find(({ severity }) => severity === 'error')?.message;
}

/** On one line: indented, it is three times the size. */
const printed = (json: JsonObject): Result => ({
  exitCode: 0,
  diagnostics: [],
  json,
  text: () => JSON.stringify(json),
});
