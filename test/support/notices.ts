import { messageForResourceEvent } from '../../src/app/events.ts';
import { group } from './manifests.ts';
import { createWorld } from './world.ts';

/** A channel in memory. `answer` may give an outcome in its place. */
export function memoryChannel(name = 'slack') {
  const channel = {
    name,
    addressTag: 'a',
    messages: [],
    answer: undefined,
    async post(message) {
      const outcome = await channel.answer?.(message);
      if (!outcome) channel.messages.push(message);
      return outcome ?? { outcome: 'delivered' };
    },
    /** What has arrived since the last call, each as its text. */
    take: () => channel.messages.splice(0).map(({ title, lines }) => [title, ...lines].join('\n')),
    titles: () => channel.take().map((text) => text.split('\n')[0].replace('[trueup] ', '')),
  };
  return channel;
}

/** A converged world with a channel: the group `rg`, and these in it. */
export async function toldWorld(manifests = [], settings = undefined) {
  const [world, channel] = [createWorld(), memoryChannel()];
  world.context.channels = [channel];
  await world.converge([group(), ...manifests], settings);
  return { world, channel };
}

/** Azure refuses every write to these, until the returned function is called. */
export const refuse = (world, path, code = 'RequestDisallowedByPolicy', message = 'No tag.') =>
  world.azure.inject({ method: 'PUT', path, times: -1, reply: { status: 400, code, message } });

/** Somebody changes a tag in the portal, and Event Grid says so. */
export function retag(world, id, by = 'ada@example.com', team = 'blue') {
  world.azure.tamper(id, (body) => (body.tags = { ...body.tags, team }));
  const data = { resourceUri: id, claims: { name: by }, operationName: 'Microsoft.Network/x/write' };
  const event = { eventType: 'Microsoft.Resources.ResourceWriteSuccess', data };
  return world.context.queue.send(messageForResourceEvent(event, 'ours'));
}
