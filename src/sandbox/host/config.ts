import { readFile } from 'node:fs/promises';
import { z } from 'zod';

export type Settings = Readonly<Record<string, string | undefined>>;

export interface QueueConfig {
  readonly messageEncoding: 'base64' | 'none';
  readonly maxPollingIntervalMs: number;
  readonly visibilityTimeoutMs: number;
  readonly maxDequeueCount: number;
  readonly batchSize: number;
  readonly newBatchThreshold: number;
}

export interface HostConfig {
  /** Infinity for none. */
  readonly functionTimeoutMs: number;
  readonly routePrefix: string;
  readonly queues: QueueConfig;
}

const overridePrefix = 'azurefunctionsjobhost__';

const timeSpanPattern = /^(?:(\d+)\.)?(\d{1,2}):(\d\d):(\d\d(?:\.\d+)?)$/;
const timeSpan = z
  .string()
  .regex(timeSpanPattern, 'expected a duration such as 00:00:30')
  .transform((text) => {
    const [, days = 0, hours, minutes, seconds] = timeSpanPattern.exec(text) ?? [];
    return (((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  });
const timeSpanOrForever = z.union([timeSpan, z.literal('-1').transform(() => Infinity)], {
  error: 'expected a duration such as 00:10:00, or -1',
});
const integer = z.coerce.number().int();
const encoding = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['base64', 'none']));

/** Reads host.json under its overrides (`AzureFunctionsJobHost__section__key`), with Azure's defaults. */
export async function readHostConfig(path: string, settings: Settings): Promise<HostConfig> {
  const values = new Map([...flatten(JSON.parse(await readFile(path, 'utf8'))), ...overrides(settings)]);

  function read<T>(key: string, schema: z.ZodType<T>, fallback: string): T {
    const parsed = schema.safeParse(values.get(key.toLowerCase()) ?? fallback);
    if (parsed.success) return parsed.data;
    throw new Error(`host.json: ${key}: ${parsed.error.issues.map(({ message }) => message).join('; ')}`);
  }

  const batchSize = read('extensions.queues.batchSize', integer.min(1).max(32), '16');
  const halfBatch = String(Math.floor(batchSize / 2));
  return {
    functionTimeoutMs: read('functionTimeout', timeSpanOrForever, '00:30:00'),
    routePrefix: read('extensions.http.routePrefix', z.string(), 'api'),
    queues: {
      messageEncoding: read('extensions.queues.messageEncoding', encoding, 'base64'),
      maxPollingIntervalMs: read('extensions.queues.maxPollingInterval', timeSpan, '00:01:00'),
      visibilityTimeoutMs: read('extensions.queues.visibilityTimeout', timeSpan, '00:00:00'),
      maxDequeueCount: read('extensions.queues.maxDequeueCount', integer.min(1), '5'),
      batchSize,
      newBatchThreshold: read('extensions.queues.newBatchThreshold', integer.min(0), halfBatch),
    },
  };
}

/** Replaces each `%NAME%` in a binding's property by that setting. */
export function expandSettings(text: string, settings: Settings): string {
  return text.replace(/%([^%\s]+)%/g, (_, name: string) => {
    const value = settings[name];
    if (value === undefined) throw new Error(`The setting ${name} is not set.`);
    return value;
  });
}

/** To the real host, configuration is a flat list of strings whose keys ignore case. */
function flatten(value: unknown, path: readonly string[] = []): [string, string][] {
  if (value === null) return [];
  if (typeof value === 'object') {
    return Object.entries(value).flatMap(([key, child]) => flatten(child, [...path, key.toLowerCase()]));
  }
  return [[path.join('.'), typeof value === 'string' ? value : JSON.stringify(value)]];
}

function overrides(settings: Settings): [string, string][] {
  return Object.entries(settings).flatMap(([name, value]): [string, string][] => {
    const key = name.toLowerCase();
    if (value === undefined || !key.startsWith(overridePrefix)) return [];
    return [[key.slice(overridePrefix.length).replaceAll('__', '.'), value]];
  });
}
