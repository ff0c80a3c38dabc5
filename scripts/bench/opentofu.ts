import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startAzure } from '../../src/sandbox/azure/index.ts';
import type { ServerOptions } from '../../src/sandbox/azure/server.ts';

const prefix = fileURLToPath(new URL('../../.tools/opentofu', import.meta.url));
const ZERO = '00000000-0000-0000-0000-000000000000';

function tool(name: string): string {
  const path = join(prefix, 'bin', name);
  if (!existsSync(path)) throw new Error(`${name} is not in .tools/. Run scripts/install-peers.sh.`);
  return path;
}

/** The provider speaks only HTTPS, so the emulator gets a certificate that nothing but this run trusts. */
function makeCertificate(folder: string) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=emulator -addext subjectAltName=IP:127.0.0.1';
  execFileSync(tool('openssl'), [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { path: cert, tls: { key: readFileSync(key), cert: readFileSync(cert) } };
}

/** The mirror is laid out as host/namespace/name, and `source` has to be spelled the same way. */
function providerSource(): string {
  const plugins = join(prefix, 'plugins');
  const host = readdirSync(plugins).find((each) => existsSync(join(plugins, each, 'hashicorp', 'azurerm')));
  if (!host) throw new Error('azurerm is not in .tools/. Run scripts/install-peers.sh.');
  return `${host}/hashicorp/azurerm`;
}

const providerFor = (url: string) => `
terraform {
  required_providers {
    azurerm = { source = "${providerSource()}" }
  }
}

provider "azurerm" {
  features {}
  metadata_host                   = "${new URL(url).host}"
  subscription_id                 = "${ZERO}"
  tenant_id                       = "${ZERO}"
  client_id                       = "${ZERO}"
  client_secret                   = "made-up"
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"
}
`;

/** An emulator, and unmodified OpenTofu initialised with `configuration` and pointed at nothing else. */
export async function startOpenTofu(configuration: string, options: ServerOptions = {}) {
  const program = tool('tofu');
  const folder = mkdtempSync(join(tmpdir(), 'trueup-opentofu-'));
  const certificate = makeCertificate(folder);
  const azure = await startAzure({ retryAfterSeconds: 0, operationMs: 0, ...options, tls: certificate.tls });

  const mirror = `provider_installation {\n  filesystem_mirror { path = "${join(prefix, 'plugins')}" }\n}\n`;
  writeFileSync(join(folder, 'tofurc'), mirror);
  writeFileSync(join(folder, 'provider.tf'), providerFor(azure.url));
  writeFileSync(join(folder, 'main.tf'), configuration);

  // Nothing is inherited: no proxy, no login and no ARM_* setting can lead it off this machine.
  const env = {
    HOME: folder,
    CHECKPOINT_DISABLE: '1',
    ARM_PROVIDER_ENHANCED_VALIDATION: 'false',
    SSL_CERT_FILE: certificate.path,
    TF_CLI_CONFIG_FILE: join(folder, 'tofurc'),
    TF_IN_AUTOMATION: '1',
    TF_INPUT: '0',
  };
  const stop = new AbortController();

  const tofu = (...args: string[]) =>
    new Promise<{ code: unknown; output: string }>((resolve) => {
      const settings = { cwd: folder, env, signal: stop.signal, maxBuffer: Infinity };
      execFile(program, [...args, '-no-color'], settings, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
      );
    });

  async function close() {
    stop.abort();
    await azure.close();
    rmSync(folder, { recursive: true, force: true });
  }

  const init = await tofu('init');
  if (init.code !== 0) {
    await close();
    throw new Error(`tofu init failed:\n${init.output}`);
  }
  return { azure, tofu, close, program, folder, env };
}
