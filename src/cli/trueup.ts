import { Command, CommanderError, InvalidArgumentError } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { isSchedule, SettingsError } from '../app/settings.ts';
import type { ImportOptions } from './commands/import.ts';
import type { SandboxOptions } from './commands/sandbox.ts';
import { failure, print, type Result } from './output.ts';

const asJson = process.argv.includes('--json');

const program = new Command('trueup')
  .description('Keeps Azure true to what Git says.')
  .version(packageJson.version)
  .showHelpAfterError('See "trueup --help".')
  .addHelpText('after', '\nNew here? "trueup sandbox" shows it all at work, with no Azure account.')
  .exitOverride();

const command = (usage: string, summary: string) =>
  program.command(usage).description(summary).option('--json', 'print one JSON object');

/** Each command is imported only when it runs, so that `validate` never loads an SDK. */
const run =
  <Arguments extends unknown[]>(action: (...values: Arguments) => Promise<Result>) =>
  async (...values: Arguments) =>
    print(await action(...values), asJson);

const upTo = (highest: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) > highest)
    throw new InvalidArgumentError(`Give a whole number from 0 to ${highest}.`);
  return Number(text);
};

function schedule(text: string): string {
  if (isSchedule(text)) return text;
  throw new InvalidArgumentError('Give six cron fields, seconds first, such as "0 */5 * * * *".');
}

function collectGroup(name: string, earlier: readonly string[] = []): string[] {
  if (/^[\p{L}\p{N}_().-]+$/u.test(name)) return [...earlier, name];
  throw new InvalidArgumentError('Give the plain name of one resource group, not its id.');
}

function collectJson(text: string, earlier: readonly unknown[]): unknown[] {
  try {
    return [...earlier, JSON.parse(text)];
  } catch {
    throw new InvalidArgumentError('Give JSON, such as \'{"method":"PUT","reply":{"status":503}}\'.');
  }
}

command('validate [dir]', 'check the manifests, offline')
  .option('--base <dir>', 'also refuse edits that Azure forbids, compared with this folder')
  .action(
    run(async (dir: string | undefined, options: { base?: string }) =>
      (await import('./commands/validate.ts')).validate(dir ?? '.', options),
    ),
  );

command('render [dir]', 'show the ARM resources that the manifests mean, offline').action(
  run(async (dir: string | undefined) => (await import('./commands/render.ts')).render(dir ?? '.')),
);

command('plan [dir]', 'show what would change in Azure, reading it with your own login')
  .option('--base <dir>', 'the manifests as last applied, to see what has left them')
  .option('--check', 'exit 2 if anything would change')
  .action(
    run(async (dir: string | undefined, options: { base?: string; check?: boolean }) =>
      (await import('./commands/plan.ts')).plan(dir ?? '.', options),
    ),
  );

command('import', 'write manifests for what exists in Azure, reading it with your own login')
  .option('--resource-group <name>', 'may be repeated (default: the whole subscription)', collectGroup)
  .requiredOption('--out <dir>', 'where to write; no file is ever overwritten')
  .action(
    run(async (options: ImportOptions) => (await import('./commands/import.ts')).importEstate(options)),
  );

command('status', 'show how the app at TRUEUP_URL stands').action(
  run(async () => (await import('./commands/status.ts')).status()),
);

command('resync [resources...]', 'make the app at TRUEUP_URL sync now')
  .option('--force', 'also retry what failed or was ignored, for the resources named or for all')
  .action(
    run(async (resources: string[], options: { force?: boolean }) =>
      (await import('./commands/resync.ts')).resync(resources, options),
    ),
  );

command('approve <fingerprint>', 'let a held change go ahead, with TRUEUP_APPROVAL_KEY')
  .option('--by <name>', 'who approves (default: your user name)')
  .action(
    run(async (fingerprint: string, options: { by?: string }) =>
      (await import('./commands/approve.ts')).approve(fingerprint, options),
    ),
  );

command('serve', "run the app's triggers on this machine, from its settings")
  .option('--port <number>', 'on 127.0.0.1; 0 takes any free one', upTo(65_535), 7071)
  .action(run(async (options: { port: number }) => (await import('./commands/serve.ts')).serve(options)));

command(
  'sandbox [dir]',
  'try it all with no Azure account: the app, storage, an Azure emulator and a Git host',
)
  .option('--once', 'stop at the first final state, and exit 0 on success')
  .option('--port <number>', "the app's port; 0 takes any free one", upTo(65_535), 0)
  .option('--schedule <cron>', 'the timer, seconds first', schedule, '*/10 * * * * *')
  .option('--latency <ms>', 'delay each answer from Azure', upTo(20_000), 0)
  .option('--throttle', "enforce ARM's request limits")
  .option('--fault <json>', 'make Azure misbehave; may be repeated', collectJson, [])
  .option('--no-legacy', 'refuse Single Server and old versions, as Azure does today')
  .option('--log-requests', 'show every request to Azure, not only the writes')
  .action(
    run(async (dir: string | undefined, options: SandboxOptions) =>
      (await import('./commands/sandbox.ts')).sandbox(dir, options),
    ),
  );

// A reader such as `head` may leave early, which is no error.
process.stdout.on('error', () => process.exit());

/** A script finds the keys that it reads, also when the command could not start. */
const EMPTY_RESULTS: Readonly<Record<string, object>> = {
  validate: { skipped: [] },
  render: { resources: [] },
  plan: { changes: [] },
  import: { resources: [], files: [], secrets: [], skipped: [] },
};

const fail = (code: string, messages: readonly string[]) =>
  print({ ...failure(code, messages), json: EMPTY_RESULTS[program.args[0] ?? ''] }, asJson);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode;
    if (asJson && error.exitCode !== 0) fail('usage', [error.message.replace(/^error: /, '')]);
  } else if (error instanceof SettingsError) {
    fail('bad-setting', error.problems);
  } else {
    fail('failed', [error instanceof Error ? error.message : String(error)]);
  }
}
