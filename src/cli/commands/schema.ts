import { sameText } from '../../core/json/value.ts';
import { didYouMean } from '../../manifest/diagnostics/suggest.ts';
import { jsonSchema, SCHEMA_NAMES } from '../../manifest/json-schema/index.ts';
import { failure, type Result } from '../output.ts';

export function schema(wanted: string | undefined): Result {
  const name = SCHEMA_NAMES.find((each) => sameText(each, wanted));
  if (wanted !== undefined && name === undefined) {
    const hint = didYouMean(wanted, SCHEMA_NAMES);
    return failure('usage', [`There is no kind ${wanted}.${hint} Leave it out for a schema of all kinds.`]);
  }
  const json = jsonSchema(name);
  return { exitCode: 0, diagnostics: [], json, text: () => JSON.stringify(json, undefined, 2) };
}
