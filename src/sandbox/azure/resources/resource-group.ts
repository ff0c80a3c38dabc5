import { GROUP_TYPE } from '../arm/ids.ts';
import type { ResourceType } from '../arm/model.ts';
import { badRequest } from '../http.ts';
import { withProperties } from '../json.ts';

export const resourceGroup: ResourceType = {
  name: GROUP_TYPE,
  tracked: true,
  methods: ['PUT', 'PATCH', 'DELETE'],
  instant: ['PUT', 'PATCH'],
  patchesTagsOnly: true,
  provider: {
    eager: false,
    accepted: () => ({ status: 202, body: undefined }),
    pollPaths: () => ({ result: 'operationresults' }),
    showProgress: ({ progress }, { body }) => withProperties(body, { provisioningState: progress }),
  },
  build({ id, sent, current }) {
    if (!/^[\p{L}\p{N}_().-]{1,90}$/u.test(id.name) || id.name.endsWith('.')) {
      throw badRequest('InvalidResourceGroup', `The resource group name '${id.name}' is not valid.`);
    }
    return {
      managedBy: sent.managedBy ?? current?.managedBy,
      properties: { provisioningState: 'Succeeded' },
    };
  },
};
