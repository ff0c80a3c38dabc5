import { z } from 'zod';
import { type Azure, isVaultPath, type LoggedRequest } from './azure.ts';
import { faultSchema } from './faults.ts';
import { type AzureReply, type AzureRequest, badRequest, Refusal, reply } from './http.ts';
import { type Body, isBody, mapBodies } from './json.ts';

const switchesSchema = z.strictObject({
  latencyMs: z.number().min(0).optional(),
  throttling: z.boolean().optional(),
});

function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw badRequest('InvalidRequestContent', z.prettifyError(result.error));
  return result.data;
}

const hide = (body: Body, names: RegExp) =>
  mapBodies(body, (node) =>
    Object.fromEntries(
      Object.entries(node).map(([key, value]) => [key, names.test(key) ? 'REDACTED' : value]),
    ),
  );

function redact({ body, headers, ...rest }: LoggedRequest): Body {
  const secretFields = isVaultPath(rest.path) ? /^value$/ : /(password|secret)$/i;
  return {
    ...rest,
    headers: hide(headers, /authorization|cookie/),
    body: isBody(body) ? hide(body, secretFields) : undefined,
  };
}

/** The routes under `/_emulator/`: the request log, faults and switches, for people with curl. */
export function createControl(azure: Azure, link: { latencyMs: number }) {
  const removers: (() => void)[] = [];
  const switches = () => reply(200, { latencyMs: link.latencyMs, throttling: azure.settings.throttling });

  return ({ method, url, body }: AzureRequest): AzureReply => {
    const route = `${method} ${new URL(url).pathname}`;
    switch (route) {
      case 'GET /_emulator/requests':
        return reply(200, azure.requests.map(redact));
      case 'POST /_emulator/faults':
        removers.push(azure.inject(parse(faultSchema, body)));
        return reply(201);
      case 'DELETE /_emulator/faults':
        for (const remove of removers.splice(0)) remove();
        return reply(204);
      case 'GET /_emulator/switches':
        return switches();
      case 'PATCH /_emulator/switches': {
        const { latencyMs, throttling } = parse(switchesSchema, body);
        link.latencyMs = latencyMs ?? link.latencyMs;
        azure.settings.throttling = throttling ?? azure.settings.throttling;
        return switches();
      }
      default:
        throw new Refusal(404, 'NotFound', `No route ${route}. There are requests, faults and switches.`);
    }
  };
}
