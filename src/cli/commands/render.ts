import { stringify } from 'yaml';
import { kindOf } from '../../catalog/index.ts';
import { creationBody } from '../../core/plan/request.ts';
import { inert } from '../../report/terminal.ts';
import { loadWithBase } from '../load-with-base.ts';
import type { Result } from '../output.ts';

export async function render(folder: string): Promise<Result> {
  const { head, diagnostics, isValid } = await loadWithBase(folder);
  if (!isValid) return { exitCode: 1, diagnostics, folder, json: { resources: [] } };

  const resources = head.resources.map((resource) => {
    const kind = kindOf(resource);
    const { id, dependsOn } = resource;
    return {
      id,
      kind: kind.name,
      type: kind.type,
      apiVersion: kind.apiVersion,
      body: creationBody(kind, resource),
      dependsOn,
    };
  });
  const asYaml = (resource: object) =>
    `---\n${stringify(resource, { lineWidth: 0, aliasDuplicateObjects: false })}`;
  const text = () => resources.map(asYaml).join('').trimEnd().split('\n').map(inert).join('\n');
  return { exitCode: 0, diagnostics, folder, json: { resources }, text };
}
