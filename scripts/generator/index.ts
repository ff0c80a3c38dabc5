import { compileKind } from '../../src/catalog/compile.ts';
import type { KindDefinition } from '../../src/catalog/definition.ts';
import { derive } from './derive.ts';
import { indexModule, kindModule } from './modules.ts';
import { fileStem } from './names.ts';
import type { Output } from './output.ts';
import { indexPage, kindPage } from './pages.ts';
import { openSdk, type Sdk } from './sdk.ts';

const SCHEMAS = 'src/catalog/generated';
const PAGES = 'docs/kinds';

/** Every generated file, as it should be. `examples` holds a manifest by kind. */
export function generate(
  definitions: readonly KindDefinition[],
  examples: ReadonlyMap<string, string>,
): Output {
  const sdks = new Map<string, Sdk>();
  const files = new Map<string, string>();

  // Compiled from the new schemas: the ones on disk may be stale or missing.
  const kinds = definitions.map((definition) => {
    const { name, sdk: source } = definition;
    const sdk = sdks.get(source.package) ?? openSdk(source.package);
    sdks.set(source.package, sdk);
    const children = definitions.filter(({ parent }) => parent === name);
    const generated = derive(sdk, definition, children);
    files.set(`${SCHEMAS}/${fileStem(name)}.ts`, kindModule(name, source.package, generated));
    return compileKind(definition, generated, children);
  });
  files.set(`${SCHEMAS}/index.ts`, indexModule(kinds.map(({ name }) => name)));

  for (const kind of kinds)
    files.set(`${PAGES}/${fileStem(kind.name)}.md`, kindPage(kind, kinds, examples.get(kind.name)));
  files.set(`${PAGES}.md`, indexPage(kinds));
  return { files, folders: [SCHEMAS, PAGES] };
}
