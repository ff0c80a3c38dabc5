import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loopAndLonghand, RUNAWAYS } from '../expansions.ts';
import { atMost, median, repeat, under, type Bench, type Row } from '../figure.ts';
import { measure } from '../processes.ts';
import { cliOf, scratchFolder } from '../stage.ts';

function validator(bench: Bench, files: Record<string, string>, exitCode = 0) {
  const folder = scratchFolder(bench);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return () => measure(process.execPath, [cliOf(bench), 'validate', folder], { env: {} }, exitCode);
}

export const expansion: Row = async (bench) => {
  const files = loopAndLonghand(10_000);
  const [loop, longhand] = [validator(bench, files.loop), validator(bench, files.longhand)];
  const pairs = await repeat(bench.runs, async () => [await loop(), await longhand()] as const);
  const looped = median(pairs.map(([{ seconds }]) => seconds));
  const written = median(pairs.map(([, { seconds }]) => seconds));

  const refusals = [];
  for (const make of Object.values(RUNAWAYS)) refusals.push(await validator(bench, make(), 1)());
  const what = `Refusing an endless expansion, worst of ${refusals.length}`;
  return [
    { what: 'Validating 10,000 resources from a loop: time', unit: 's', trueup: looped },
    atMost('Validating 10,000 resources from a loop: multiple of the time written out', looped / written, 1),
    under(`${what}: time`, Math.max(...refusals.map(({ seconds }) => seconds)), 5, 's'),
    under(`${what}: memory`, Math.max(...refusals.map(({ mebibytes }) => mebibytes)), 512, 'MiB'),
  ];
};
