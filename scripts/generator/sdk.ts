import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { autorestWire } from './autorest.ts';
import { readModels, type Model } from './declarations.ts';
import { typeSpecWire } from './typespec.ts';
import type { Wire } from './wire.ts';

export interface Sdk extends Wire {
  readonly model: (name: string) => Model;
}

/** Where the SDKs keep their unbundled modules, the newer layout first. */
const MODULE_FOLDERS = ['dist/esm', 'dist-esm/src'];

/** Reads an installed `@azure/arm-*` package, whichever of Azure's two code generators made it. */
export function openSdk(name: string): Sdk {
  const root = modulesOf(name);
  const read = (path: string) => readFileSync(join(root, path), 'utf8');
  const readAll = (folder: string) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.js'))
      .sort()
      .map((file) => read(join(folder, file)));

  if (existsSync(join(root, 'models/mappers.js'))) {
    const wire = autorestWire(read('models/mappers.js'), read('models/parameters.js'), readAll('operations'));
    return { model: readModels(read('models/index.d.ts')), ...wire };
  }
  const wire = typeSpecWire(read('models/models.js'), readAll('api'));
  return { model: readModels(read('models/models.d.ts')), ...wire };
}

/** An SDK is in this folder's package.json, unless the product imports it too. */
function modulesOf(name: string): string {
  const found = (createRequire(import.meta.url).resolve.paths(name) ?? [])
    .flatMap((modules) => MODULE_FOLDERS.map((folder) => join(modules, name, folder)))
    .find((folder) => existsSync(join(folder, 'models')));
  if (!found) {
    const install = `npm install --save-exact --prefix scripts/generator ${name}`;
    throw new Error(`${name} is not installed, or has no models. Run "${install}".`);
  }
  return found;
}
