import { Document, isCollection, isNode } from 'yaml';
import { describeLine } from '../../core/diagnostic.ts';
import { creationBody } from '../../core/plan/request.ts';
import type { Origin } from '../../manifest/index.ts';
import { inert } from '../../report/terminal.ts';
import { loadWithBase } from '../load-with-base.ts';
import type { Result } from '../output.ts';

/** With a comment above it and beside each value that says where that was written. */
function asYaml(resource: object, origin: Origin | undefined): string {
  const document = new Document(resource, { aliasDuplicateObjects: false });
  const calls = origin?.via.map((call) => `, for ${call.label} at ${describeLine(call)}`) ?? [];
  for (const value of origin?.values ?? []) {
    const node: unknown = document.getIn(['body', ...value.keys], true);
    const sources = [...new Set(value.from.map(describeLine))].join(', ');
    if (isNode(node)) node.comment = inert(` ${describeLine(value)}${sources && `, from ${sources}`}`);
    if (isCollection(node)) node.flow = true;
  }
  const heading = origin ? `# ${inert(describeLine(origin) + calls.join(''))}\n` : '';
  return `---\n${heading}${document.toString({ lineWidth: 0 })}`;
}

export async function render(folder: string): Promise<Result> {
  const { head, diagnostics, isValid } = await loadWithBase(folder);
  if (!isValid) return { exitCode: 1, diagnostics, folder, json: { resources: [] } };

  const resources = head.resources.map((resource) => {
    const { id, kind, type, apiVersion, dependsOn } = resource;
    const body = creationBody(head.catalog.typeOf(resource), resource);
    return { id, kind, type, apiVersion, body, dependsOn };
  });
  // Apart from the resources, which stay the same however the files are arranged.
  const origins = resources.map(({ id, body }) => head.originOf(id, body));
  const documents = () => resources.map((resource, at) => asYaml(resource, origins[at]));
  const text = () => documents().join('').trimEnd().split('\n').map(inert).join('\n');
  return { exitCode: 0, diagnostics, folder, json: { resources, origins }, text };
}
