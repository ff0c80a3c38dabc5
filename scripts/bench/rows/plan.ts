import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Azure } from '../../../src/sandbox/azure/azure.ts';
import { configurationOf, manifestsOf, seed } from '../resources.ts';
import { atMost, GROUPS, LATENCY_MS, median, repeat, type Bench, type Figure, type Row } from '../figure.ts';
import { startOpenTofu } from '../opentofu.ts';
import { measure } from '../processes.ts';
import { cliOf, scratchFolder, startEmulator } from '../stage.ts';

type Run = Record<'seconds' | 'mebibytes' | 'requests', number>;

async function counted(azure: Azure, run: () => ReturnType<typeof measure>): Promise<Run> {
  azure.requests.length = 0;
  return { ...(await run()), requests: azure.requests.length };
}

/** Each of these exits 0 only if its plan is empty, so a run that did not read the resources cannot count. */
async function trueupPlanner(bench: Bench, groups: number) {
  const { azure, env } = await startEmulator(bench);
  seed(azure, groups);
  const folder = scratchFolder(bench);
  for (const [name, text] of Object.entries(manifestsOf(groups))) writeFileSync(join(folder, name), text);
  return () =>
    counted(azure, () => measure(process.execPath, [cliOf(bench), 'plan', folder, '--check'], { env }));
}

async function openTofuPlanner(bench: Bench) {
  const { azure, program, folder, env, close } = await startOpenTofu(
    configurationOf(GROUPS, { imports: true }),
    {
      latencyMs: LATENCY_MS,
    },
  );
  bench.defer(close);
  seed(azure, GROUPS);
  const tofu = (...args: string[]) => measure(program, [...args, '-no-color'], { cwd: folder, env });
  await tofu('apply', '-auto-approve', '-parallelism=50');
  if (azure.writes().length > 0)
    throw new Error("OpenTofu's configuration differs from the seeded resources.");
  writeFileSync(join(folder, 'main.tf'), configurationOf(GROUPS));
  return () => counted(azure, () => tofu('plan', '-detailed-exitcode'));
}

/** Takes turns, so that a change in the machine's load falls on both. */
async function inTurn({ runs }: Bench, first: () => Promise<Run>, second: () => Promise<Run>) {
  const pairs = await repeat(runs, async () => [await first(), await second()] as const);
  return (field: keyof Run) =>
    [median(pairs.map(([run]) => run[field])), median(pairs.map(([, run]) => run[field]))] as const;
}

export const plan: Row = async (bench) => {
  const medians = await inTurn(bench, await trueupPlanner(bench, GROUPS), await openTofuPlanner(bench));
  const both = (what: string, field: keyof Run, unit: Figure['unit']) => {
    const [trueup, opentofu] = medians(field);
    return { what: `No-change plan, 1,100 resources: ${what}`, unit, trueup, opentofu };
  };
  const time = both('time', 'seconds', 's');
  const memory = both('memory', 'mebibytes', 'MiB');
  const requests = both('requests', 'requests', '');
  return [
    { ...time, target: { text: '15 times faster', isMet: time.trueup * 15 <= time.opentofu } },
    { ...memory, target: { text: 'at most a third', isMet: memory.trueup * 3 <= memory.opentofu } },
    { ...requests, ...atMost(requests.what, requests.trueup, 11) },
  ];
};

export const largePlan: Row = async (bench) => {
  const medians = await inTurn(
    bench,
    await trueupPlanner(bench, GROUPS),
    await trueupPlanner(bench, GROUPS * 10),
  );
  const [small, large] = medians('seconds');
  const what = 'No-change plan, 11,000 resources';
  return [
    { what: `${what}: time`, unit: 's', trueup: large },
    atMost(`${what}: multiple of the time at 1,100`, large / small, 10),
    { what: `${what}: memory`, unit: 'MiB', trueup: medians('mebibytes')[1] },
    { what: `${what}: requests`, unit: '', trueup: medians('requests')[1] },
  ];
};
