import { runInNewContext } from 'node:vm';
import { transformSync } from 'esbuild';
import type { Wire } from './wire.ts';

interface Mapper {
  readonly type: { readonly modelProperties?: Readonly<Record<string, { readonly serializedName: string }>> };
}

/** Packages made by AutoRest describe the wire as data: a mapper for each model, a spec for each operation. */
export function autorestWire(mappersText: string, parameters: string, operations: readonly string[]): Wire {
  // Older packages ship these modules under a name that Node would not load as ESM.
  const { code } = transformSync(mappersText, { format: 'iife', globalName: 'mappers' });
  const mappers = runInNewContext(`${code}; mappers`) as Readonly<Record<string, Mapper>>;
  const specs = operations.flatMap((text) => text.split(/^const \w+OperationSpec = /m).slice(1));

  return {
    pathOf: (model, property) =>
      mappers[model]?.type.modelProperties?.[property]?.serializedName
        .split(/(?<!\\)\./)
        .map((key) => key.replaceAll('\\.', '.')),

    apiVersionOf(model, armType) {
      const spec = specs.find((text) => reads(text, model) && isServedBy(text, armType));
      const parameter = spec && /Parameters\.(apiVersion\d*)/.exec(spec)?.[1];
      return (
        parameter && new RegExp(`const ${parameter} = [^;]*?defaultValue: "(.+?)"`).exec(parameters)?.[1]
      );
    },
  };
}

const reads = (spec: string, model: string) =>
  spec.includes('httpMethod: "GET"') && new RegExp(`bodyMapper: Mappers\\.${model}\\b`).test(spec);

/** A scale set's NICs have the same model as any NIC, but another provider and API version. */
function isServedBy(spec: string, armType: string): boolean {
  const provider = /path: ".*\/providers\/([^/]+)/.exec(spec)?.[1];
  return provider === undefined || armType.toLowerCase().startsWith(`${provider.toLowerCase()}/`);
}
