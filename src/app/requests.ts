import type { HttpRequest, HttpResponseInit } from '@azure/functions';
import * as z from 'zod';
import type { Message } from '../reconcile/ports/queue.ts';

/** A queue message holds 48 KiB before base64. */
const LONGEST_LIST_BYTES = 45_000;

const resources = z
  .array(z.string().min(1).max(400))
  .max(100)
  .refine(
    (names) => Buffer.byteLength(JSON.stringify(names)) <= LONGEST_LIST_BYTES,
    'too long for one resync',
  );

export const resyncBody = z.strictObject({ resources: resources.optional(), force: z.boolean().optional() });

export const approveBody = z.strictObject({
  fingerprint: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[\da-f]{16}$/, 'expected the 16 hexadecimal digits that the status shows'),
  by: z.string().trim().min(1).max(200),
});

const time = z.iso
  .datetime({ offset: true, error: 'expected a time such as 2027-01-31T18:00:00Z' })
  .transform(Date.parse);
const by = z.string().trim().min(1).max(200).optional();

export const pauseBody = z.strictObject({
  resources: resources.min(1).optional(),
  reason: z.string().trim().min(1).max(500).default('No reason given'),
  until: time.refine((until) => until > Date.now(), 'lies in the past').nullish(),
  by,
});

export const resumeBody = z.strictObject({
  resources: resources.min(1).optional(),
  reason: z.string().max(500).optional(),
  by,
});

export const historyQuery = z.object({
  resource: z.string().max(400).optional(),
  since: z
    .union([time, z.iso.date().transform(Date.parse)], 'expected a time such as 2027-01-31T18:00:00Z')
    .optional(),
  cursor: z
    .string()
    .regex(/^[\da-z-]{1,80}$/, 'expected the cursor of an earlier answer')
    .optional(),
});

/** `url` is where the caller reached the app, which need not know its own address. */
export const doctorBody = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .max(400)
    .optional(),
});

export const doctorQuery = z.object({
  since: z
    .string('expected the `next` of an earlier answer')
    .regex(/^\d{1,15}$/)
    .transform(Number),
  delivery: z.enum(['sent', 'unsent']).optional(),
});

const failures = z.int().positive().optional();
const commit = z.string().regex(/^[\da-f]{40,64}$/);

export const queueMessage: z.ZodType<Message> = z.discriminatedUnion('type', [
  resyncBody.extend({ type: z.literal('sync'), cause: z.enum(['timer', 'webhook', 'resync', 'follow-up']) }),
  z.object({ type: z.literal('step'), key: z.string().regex(/^[\da-f]{32}$/) }),
  z.object({ type: z.enum(['review', 'deliver', 'propose']) }),
  z.object({ type: z.literal('notify'), channel: z.string() }),
  z.object({ type: z.literal('pushed'), commit, before: commit.optional(), by: z.string() }),
  z.object({ type: z.literal('scan-pulls'), from: z.string().optional(), failures }),
  z.object({ type: z.literal('probe'), queue: z.string().regex(/^[a-z]{1,20}$/), sentAt: z.int() }),
  z.object({ type: z.literal('changed'), id: z.string(), by: z.string(), at: z.int().optional() }),
  z.object({ type: z.literal('preview'), pull: z.int().positive(), failures }),
  z.object({
    type: z.literal('preview-merge-group'),
    commit,
    ref: z.string(),
    failures,
  }),
]);

export const refusal = (status: number, error: string): HttpResponseInit => ({ status, jsonBody: { error } });

/** Hands a valid JSON body to `answer`, and says what is wrong with any other. No body is an empty object. */
export async function withBody<T>(
  request: HttpRequest,
  schema: z.ZodType<T>,
  answer: (body: T) => Promise<HttpResponseInit>,
): Promise<HttpResponseInit> {
  let json: unknown;
  try {
    json = JSON.parse((await request.text()).trim() || '{}');
  } catch {
    return refusal(400, 'The body is not JSON.');
  }
  return checked(json, schema, answer);
}

export const withQuery = <T>(
  request: HttpRequest,
  schema: z.ZodType<T>,
  answer: (query: T) => Promise<HttpResponseInit>,
) => checked(Object.fromEntries([...request.query].filter(([, value]) => value !== '')), schema, answer);

async function checked<T>(
  input: unknown,
  schema: z.ZodType<T>,
  answer: (value: T) => Promise<HttpResponseInit>,
): Promise<HttpResponseInit> {
  const { data, error } = schema.safeParse(input);
  if (!error) return answer(data);
  return refusal(
    400,
    error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '),
  );
}
