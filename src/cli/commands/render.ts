import { Document, isCollection, isNode } from 'yaml';
import { creationBody } from '../../core/plan/request.ts';
import type { Line, Origin } from '../../manifest/index.ts';
import { inert } from '../../report/terminal.ts';
import { loadWithBase } from '../load-with-base.ts';
import type { Result } from '../output.ts';

const describeLine = ({ file, line }: Line) => `${file}:${line}`;

/** With a comment above it and beside each value that says where that was written. */
function asYaml({ origin, ...resource }: { origin: Origin | undefined }): string {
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
    return { id, kind, type, apiVersion, body, dependsOn, origin: head.originOf(id, body) };
  });
  const text = () => resources.map(asYaml).join('').trimEnd().split('\n').map(inert).join('\n');
  return { exitCode: 0, diagnostics, folder, json: { resources }, text };
}
