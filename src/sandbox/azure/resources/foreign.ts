import type { ArmId } from '../arm/ids.ts';
import type { Provider, ResourceType } from '../arm/model.ts';
import { merge, mergePatch, without } from '../json.ts';

const provider: Provider = {
  eager: true,
  accepted: (_, body) => ({ status: 200, body }),
  pollPaths: () => ({}),
};

export const isForeign = (type: ResourceType) => type.provider === provider;

function typeName({ path }: ArmId): string {
  const [namespace, ...steps] = path.split('/').slice(6);
  return [namespace, ...steps.filter((_, index) => index % 2 === 0)].join('/');
}

/** A type that is not modelled, such as a storage account: it keeps what it is sent, at once. */
export const foreignType = (id: ArmId): ResourceType => ({
  name: typeName(id),
  provider,
  tracked: !id.parent?.parent,
  methods: ['PUT', 'PATCH', 'DELETE'],
  instant: ['PUT', 'PATCH', 'DELETE'],
  build({ method, sent, current = {} }) {
    const body = without(method === 'PATCH' ? mergePatch(current, sent) : sent, ['id', 'name', 'type']);
    return merge(body, { properties: { provisioningState: 'Succeeded' } });
  },
});
