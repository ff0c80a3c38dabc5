// Removes the group once its standard input closes, which it does however the test ends: Ctrl-C and a kill too.
import { text } from 'node:stream/consumers';
import { GROUP_API, openGroup, patiently, readTarget } from './target.ts';

const groupId = await text(process.stdin);
if (!/\/resourceGroups\/trueup-live-[\da-f]{12}$/.test(groupId))
  throw new Error(`${groupId} is no group of the live test.`);

const azure = openGroup(readTarget(process.env), groupId);
let refusal;

// A write that is still under way makes Azure refuse the delete for a while.
await patiently(
  async () => {
    if (!(await azure.read(groupId, GROUP_API))) return true;
    await azure.write(groupId, GROUP_API, { method: 'DELETE' }).catch((error) => (refusal = error.message));
  },
  () => `the removal of ${groupId}. ${refusal}`,
);
