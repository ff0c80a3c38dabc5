import type { KindDefinition } from '../../src/catalog/definition.ts';
import { derive } from './derive.ts';
import { fileStem, indexModule, kindModule } from './modules.ts';
import type { Output } from './output.ts';
import { openSdk, type Sdk } from './sdk.ts';

const SCHEMAS = 'src/catalog/generated';

/** Every generated file, as it should be. */
export function generate(definitions: readonly KindDefinition[]): Output {
  const sdks = new Map<string, Sdk>();
  const files = new Map<string, string>();
  for (const definition of definitions) {
    const { name, sdk: source } = definition;
    const sdk = sdks.get(source.package) ?? openSdk(source.package);
    sdks.set(source.package, sdk);
    const children = definitions.filter(({ parent }) => parent === name);
    const generated = derive(sdk, definition, children);
    files.set(`${SCHEMAS}/${fileStem(name)}.ts`, kindModule(name, source.package, generated));
  }
  files.set(`${SCHEMAS}/index.ts`, indexModule(definitions.map(({ name }) => name)));
  return { files, folders: [SCHEMAS] };
}
