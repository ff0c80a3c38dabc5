import { readSettings } from '../../app/settings.ts';
import { inert } from '../../report/terminal.ts';
import { interruption, randomKey, startApp, until } from '../local-host.ts';
import { progress, type Result } from '../output.ts';

export async function serve({ port }: { readonly port: number }): Promise<Result> {
  readSettings(process.env);
  const stop = interruption();
  const givenKey = process.env.TRUEUP_FUNCTION_KEY?.trim() ?? '';
  const key = givenKey || randomKey();
  const host = await startApp(port, key, ({ level, message }) => {
    if (level !== 'debug' && level !== 'trace')
      progress(`${new Date().toISOString()} ${level} ${inert(message)}`);
  });

  progress(`Listening on ${host.url}`);
  if (givenKey === '') progress(`TRUEUP_FUNCTION_KEY=${key}`);
  await until(stop);
  await host.close();
  return { exitCode: 0, diagnostics: [] };
}
