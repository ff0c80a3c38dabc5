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

export const queueMessage: z.ZodType<Message> = z.discriminatedUnion('type', [
  resyncBody.extend({ type: z.literal('sync'), cause: z.enum(['timer', 'webhook', 'resync', 'follow-up']) }),
  z.object({ type: z.literal('step'), key: z.string().regex(/^[\da-f]{32}$/) }),
  z.object({ type: z.literal('review') }),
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
  const { data, error } = schema.safeParse(json);
  if (error)
    return refusal(
      400,
      error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '),
    );
  return answer(data);
}
