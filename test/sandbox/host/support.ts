import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { buildFunctions } from '../../../scripts/build.ts';
import { startHost } from '../../../src/sandbox/host/index.ts';

export const functionKey = 'the-function-key';
export const patiently = { timeout: 30_000 };

/**
 * Bundles an app as the real one is bundled. Its source sees `app` and `output` of `@azure/functions`,
 * and `probe`, an object that it shares with the test.
 */
export async function bundleApp(source, { hostJson = {}, settings = {}, probe = {} } = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'trueup-host-'));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
    await rm(directory, { recursive: true });
  });
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  vi.stubGlobal('probe', probe);

  const entry = join(directory, 'index.ts');
  const library = JSON.stringify(resolve('node_modules/@azure/functions'));
  await writeFile(entry, `import { app, output } from ${library};\n${source}`);
  await writeFile(join(directory, 'package.json'), '{"type":"module"}');
  await writeFile(join(directory, 'host.json'), JSON.stringify(hostJson));
  const bundle = await buildFunctions({ entry, outdir: join(directory, 'dist') });

  return async function start(port = 0) {
    const logs = [];
    const log = (entry) => logs.push(entry);
    const host = await startHost({ bundle, hostJson: join(directory, 'host.json'), port, functionKey, log });
    onTestFinished(() => host.close());
    return { ...host, logs };
  };
}

export async function runApp(source, options) {
  return (await bundleApp(source, options))();
}

/** Something for a handler to wait at until the test opens it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
