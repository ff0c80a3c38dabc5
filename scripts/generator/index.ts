import { catalogOf } from '../../src/catalog/catalog.ts';
import { compileType } from '../../src/catalog/compile.ts';
import { childProfilesOf, type Profile } from '../../src/catalog/profile.ts';
import { derive } from './derive.ts';
import { indexModule, kindModule } from './modules.ts';
import { fileStem } from './names.ts';
import type { Output } from './output.ts';
import { indexPage, kindPage } from './pages.ts';
import { openSdk, type Sdk } from './sdk.ts';

const SCHEMAS = 'src/catalog/generated';
const PAGES = 'docs/kinds';

/** Every generated file, as it should be. `examples` holds a manifest by kind. */
export function generate(profiles: readonly Profile[], examples: ReadonlyMap<string, string>): Output {
  const sdks = new Map<string, Sdk>();
  const files = new Map<string, string>();

  // Compiled from the new schemas: the ones on disk may be stale or missing.
  const types = profiles.map((profile) => {
    const { name, sdk: source } = profile;
    const sdk = sdks.get(source.package) ?? openSdk(source.package);
    sdks.set(source.package, sdk);
    const children = childProfilesOf(profile, profiles);
    const generated = derive(sdk, profile, children);
    files.set(`${SCHEMAS}/${fileStem(name)}.ts`, kindModule(name, source.package, generated));
    return compileType(profile, generated, children);
  });
  files.set(`${SCHEMAS}/index.ts`, indexModule(types.map(({ name }) => name)));

  const catalog = catalogOf(types);
  for (const type of types)
    files.set(`${PAGES}/${fileStem(type.name)}.md`, kindPage(catalog, type, examples.get(type.name)));
  files.set(`${PAGES}.md`, indexPage(catalog));
  return { files, folders: [SCHEMAS, PAGES] };
}
