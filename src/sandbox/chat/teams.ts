import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { json } from '../git-host/http.ts';
import { BARE_LINK, jsonIn, startEndpoint, type ChatOptions, type Shown } from './endpoint.ts';

/** Teams takes 28 KB, of which the workflow's wrapping uses some. */
const LARGEST_CARD = 20_000;

const textRun = z.object({ type: z.literal('TextRun'), text: z.string() });
/** Of Adaptive Cards, it knows text and links alone. */
const card = z.object({
  type: z.literal('AdaptiveCard'),
  version: z.string().regex(/^1\.[0-5]$/),
  body: z.array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('TextBlock'), text: z.string() }),
      z.object({ type: z.literal('RichTextBlock'), inlines: z.array(textRun) }),
    ]),
  ),
  actions: z
    .array(z.object({ type: z.literal('Action.OpenUrl'), title: z.string(), url: z.url() }))
    .default([]),
});
const message = z.object({
  type: z.literal('message'),
  attachments: z.tuple([
    z.object({ contentType: z.literal('application/vnd.microsoft.card.adaptive'), content: card }),
  ]),
});

const MARKDOWN = /\[[^\]]*\]\([^)]*\)|\*\*.+?\*\*|\b_.+?_\b/g;
const SPECIAL = /<at>.*?<\/at>|\{\{(?:DATE|TIME)\(.*?\)\}\}/g;

function render({ body, actions }: z.infer<typeof card>): Shown {
  const text = body.map((each) =>
    each.type === 'TextBlock' ? each.text : each.inlines.map((run) => run.text).join(''),
  );
  return {
    text,
    links: actions.map(({ title, url }) => ({ label: title, url })),
    active: [
      ...body.flatMap((each) => (each.type === 'TextBlock' ? (each.text.match(MARKDOWN) ?? []) : [])),
      ...text.flatMap((each) => [...(each.match(SPECIAL) ?? []), ...(each.match(BARE_LINK) ?? [])]),
    ],
  };
}

const error = (status: number, code: string, message: string) => json(status, { error: { code, message } });

/** A workflow that posts each request's card. Its 202 says only that a run has begun, which may then fail unseen. */
export async function startTeams(options: ChatOptions = {}) {
  const [id, signature] = [randomBytes(16).toString('hex'), randomBytes(32).toString('base64url')];
  const path = `/powerautomate/automations/direct/workflows/${id}/triggers/manual/paths/invoke`;
  const workflow = { isOff: false, failedRuns: 0 };

  const endpoint = await startEndpoint(
    `${path}?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=${signature}`,
    (request) => {
      const { url, method, body } = request;
      if (url.pathname !== path) return error(404, 'WorkflowNotFound', 'The workflow could not be found.');
      if (url.searchParams.get('sig') !== signature)
        return error(401, 'AuthorizationFailed', 'The authentication credentials are not valid.');
      if (workflow.isOff)
        return error(400, 'WorkflowTriggerIsNotEnabled', `Could not execute workflow '${id}'.`);
      if (method !== 'POST') return error(400, 'TriggerRequestMethodNotValid', 'The method is not valid.');
      const sent = jsonIn(request);
      if (sent === undefined) return error(400, 'InvalidRequestContent', 'The request content is not valid.');
      const { data } = message.safeParse(sent);
      if (data && body.length <= LARGEST_CARD)
        return { status: 202, shown: render(data.attachments[0].content) };
      workflow.failedRuns++;
      return { status: 202 };
    },
    options,
  );
  return Object.assign(endpoint, { workflow });
}
