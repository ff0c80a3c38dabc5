import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { RESOURCES_PER_GROUP, seed } from '../resources.ts';
import { atMost, format, GROUPS, type Bench, type Figure, type Row } from '../figure.ts';
import { memoryOf } from '../processes.ts';
import { startStage } from '../stage.ts';

const HANDFUL = 10;
const INSTANCE_MIB = 512;

/** Puts a counter of writes in front of Table Storage. */
async function tapTable({ defer }: Bench, connectionString: string) {
  const [, origin = ''] = /TableEndpoint=(http:\/\/[^/]+)/.exec(connectionString) ?? [];
  let writes = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url = '' } = incoming;
    if (method !== 'GET') writes++;
    const forwarded = request(origin + url, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());
  const tapped = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { connectionString: connectionString.replace(`${origin}/`, tapped), writes: () => writes };
}

/** Lets one worker adopt the resources, then counts what a run of the timer does. */
async function idleRun(bench: Bench, groups: number) {
  const stage = await startStage(bench, groups);
  const { azure, github } = stage;
  seed(azure, groups);
  const table = await tapTable(bench, stage.settings.AzureWebJobsStorage);
  const worker = await stage.startWorker({
    AzureWebJobsStorage: table.connectionString,
    // Node sizes its heap by the memory that it finds, and this machine has more than an instance.
    NODE_OPTIONS: `--max-old-space-size=${INSTANCE_MIB / 2}`,
  });
  await stage.green(stage.firstCommit);
  await stage.quiet();

  // A fetch is a POST too, but changes nothing.
  const gitWrites = () =>
    github.requests.filter(({ method, path }) => method !== 'GET' && !path.endsWith('git-upload-pack'));
  const counts = () => ({
    outside: azure.writes().length + gitWrites().length,
    loads: worker.output().split('New commit').length - 1,
    table: table.writes(),
    requests: azure.requests.length,
  });
  const before = counts();
  await stage.queue.send({ type: 'sync', cause: 'timer' });
  await stage.quiet();
  const after = counts();
  const added = (count: keyof typeof after) => after[count] - before[count];
  if (before.loads === 0 || added('requests') === 0) throw new Error('The counters have seen no sync.');

  const what = `Idle timer run, ${format(groups * RESOURCES_PER_GROUP)} resources`;
  const figures: Figure[] = [
    atMost(`${what}: writes to Azure and the Git host`, added('outside'), 0),
    atMost(`${what}: loads of the manifests`, added('loads'), 0),
    atMost(`${what}: table writes`, added('table'), HANDFUL),
  ];
  return { figures, mebibytes: memoryOf(worker.pid) };
}

export const idle: Row = async (bench) => (await idleRun(bench, GROUPS)).figures;

export const largeSync: Row = async (bench) => {
  const { figures, mebibytes } = await idleRun(bench, GROUPS * 10);
  return [atMost('Sync, 11,000 resources: memory', mebibytes, INSTANCE_MIB, 'MiB'), ...figures];
};
