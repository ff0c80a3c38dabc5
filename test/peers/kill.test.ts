import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { startCli } from '../support/cli.ts';
import { createDice } from '../support/dice.ts';
import { filesOf, group, idOf, nsg, server, subnet, vnet } from '../support/manifests.ts';

const SEED = Number(process.env.TRUEUP_SEED ?? 1);
const HOSTS = 3;
const KILLS = 9;
const TIMEOUT_MS = 900_000;

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const passwordOf = (n) => ({ administratorLoginPassword: { secret: `password-${n}`, generate: true } });
const manifests = [
  group(),
  ...times(4, (n) => server(`sql${n}`, passwordOf(n))),
  ...times(75, (n) => nsg(`wall${n}`)),
  ...times(30, (n) => [
    vnet(`net${n}`),
    ...times(3, (m) => subnet(`net${n}/s${m}`, `10.1.${m}.0/24`)),
  ]).flat(),
];

test(
  `three hosts that are killed at random build 200 resources, each once (seed ${SEED})`,
  { timeout: TIMEOUT_MS },
  async () => {
    // A dead host's messages are found by the timer, so it runs often.
    const app = await startApp({ env: { TRUEUP_SCHEDULE: '*/20 * * * * *' }, files: filesOf([group()]) });
    const { azure, github, settings } = app;
    const serve = () => startCli(['serve', '--port', '0'], { env: settings });
    const others = times(HOSTS - 1, serve);
    onTestFinished(async () => {
      await Promise.all(others.map((host) => host.stop('SIGKILL')));
      await app.close();
    });
    await Promise.all([app.finalStatus(), ...others.map((host) => host.printed(/^Listening on/m))]);

    async function killAndRestart(number) {
      if (number === others.length) return app.kill().then(() => app.start());
      await others[number].stop('SIGKILL');
      others[number] = serve();
      return others[number].printed(/^Listening on/m);
    }

    // Paced by progress and not by time, so that the kills fall within the work on a machine of any speed.
    const dice = createDice(SEED);
    const commit = await github.commit(filesOf(manifests));
    const isFinal = () => ['success', 'failure'].includes(app.statesOf(commit).at(-1));
    const marks = times(KILLS, () => dice.between(2, manifests.length - 10)).sort((a, b) => a - b);
    for (const mark of marks) {
      while (azure.writes().length < mark && !isFinal()) await sleep(5);
      await killAndRestart(dice.between(0, HOSTS - 1));
    }
    while (!isFinal()) await sleep(200);

    const { resources } = await app.status();
    expect(resources.filter(({ phase }) => phase !== 'synced')).toEqual([]);
    expect(app.statesOf(commit).at(-1)).toBe('success');
    expect(resources).toHaveLength(200);
    expect(app.writes().azure.sort()).toEqual(resources.map(({ id }) => `PUT ${id}`).sort());
    for (const n of [0, 1, 2, 3]) {
      const versions = azure.secrets.versions(`password-${n}`).map(({ value }) => value);
      expect(versions).toEqual([azure.passwordOf(idOf('PostgreSQLFlexibleServer', `sql${n}`))]);
    }
  },
);
