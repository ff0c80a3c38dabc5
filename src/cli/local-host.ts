import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { startHost, type Log } from '../sandbox/host/index.ts';

/** A path in the installed package, wherever the bundler has put this code. */
export function packagePath(path: string, from = import.meta.dirname): string {
  if (existsSync(join(from, 'host.json'))) return join(from, path);
  if (dirname(from) === from) throw new Error('host.json is missing from the package. Install trueup again.');
  return packagePath(path, dirname(from));
}

export const randomKey = (): string => randomBytes(18).toString('hex');

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Runs the deployed bundle's own triggers in this process. */
export function startApp(port: number, functionKey: string, log: Log) {
  return startHost({
    bundle: packagePath('dist/functions/index.js'),
    hostJson: packagePath('host.json'),
    port,
    functionKey,
    log,
  }).catch((error: unknown) => {
    if (!(error instanceof Error && 'code' in error && error.code === 'EADDRINUSE')) throw error;
    throw new Error(`Port ${port} is in use. Give another with --port, or --port 0 for any free one.`);
  });
}

/** Aborts on the first request to stop. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      // npm passes on the Ctrl-C that the terminal has already sent us, so two may come at once.
      if (controller.signal.aborted && Date.now() - Number(controller.signal.reason) > 500) process.exit(1);
      controller.abort(Date.now());
    });
  }
  return controller.signal;
}

export async function until(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
