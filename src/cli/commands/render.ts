import { stringify } from 'yaml';
import { creationBody } from '../../core/plan/request.ts';
import { inert } from '../../report/terminal.ts';
import { loadWithBase } from '../load-with-base.ts';
import type { Result } from '../output.ts';

export async function render(folder: string): Promise<Result> {
  const { head, diagnostics, isValid } = await loadWithBase(folder);
  if (!isValid) return { exitCode: 1, diagnostics, folder, json: { resources: [] } };

  const resources = head.resources.map((resource) => {
    const { id, kind, type, apiVersion, dependsOn } = resource;
    return {
      id,
      kind,
      type,
      apiVersion,
      body: creationBody(head.catalog.typeOf(resource), resource),
      dependsOn,
    };
  });
  const asYaml = (resource: object) =>
    `---\n${stringify(resource, { lineWidth: 0, aliasDuplicateObjects: false })}`;
  const text = () => resources.map(asYaml).join('').trimEnd().split('\n').map(inert).join('\n');
  return { exitCode: 0, diagnostics, folder, json: { resources }, text };
}
