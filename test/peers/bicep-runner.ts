import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const prefix = fileURLToPath(new URL('../../.tools/bicep', import.meta.url));

/** The ARM template of a Bicep file. Bicep exits 0 on a warning, even for a misspelt field; this does not. */
export async function compile(path) {
  const program = join(prefix, 'bin/bicep');
  if (!existsSync(program)) throw new Error('bicep is not in .tools/. Run scripts/install-peers.sh.');

  const home = mkdtempSync(join(tmpdir(), 'trueup-bicep-'));
  const env = {
    HOME: home,
    CONDA_PREFIX: prefix,
    DOTNET_ROOT: join(prefix, 'lib/dotnet'),
    DOTNET_ROLL_FORWARD: 'Major',
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  };
  try {
    const args = ['build', path, '--no-restore', '--stdout'];
    const { stdout, stderr } = await promisify(execFile)(program, args, { env });
    if (stderr.trim() !== '') throw new Error(stderr);
    return JSON.parse(stdout);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** Every resource of a type, those in modules included. */
export function resourcesOf(template, type) {
  return Object.values(template.resources).flatMap((resource) => [
    ...(resource.type === type ? [resource] : []),
    ...(resource.properties?.template ? resourcesOf(resource.properties.template, type) : []),
  ]);
}
