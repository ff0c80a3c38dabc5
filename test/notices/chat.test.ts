import { describe, expect, it, onTestFinished } from 'vitest';
import { createChannel } from '../../src/chat/post.ts';
import { slack } from '../../src/chat/slack.ts';
import { teams } from '../../src/chat/teams.ts';
import { startSlack } from '../../src/sandbox/chat/slack.ts';
import { startTeams } from '../../src/sandbox/chat/teams.ts';

const LINK = { label: 'Open the commit', url: 'https://git.example/commit?a=1&b=2' };
const MESSAGE = { tone: 'bad', title: '[prod] Apply failed', lines: ['One.', 'Two.'], links: [LINK] };
const HOSTILE = [
  '<!channel> <@U1> @here &lt; *bold* :tada: <https://evil.example|click>',
  '[click](https://evil.example) **bold** www.evil.example <at>Everyone</at> {{DATE(2027-01-01T00:00:00Z)}}',
];

async function started(start, options) {
  const standIn = await start(options);
  onTestFinished(standIn.close);
  return standIn;
}

const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) });

describe.each([
  ['Slack', slack, startSlack],
  ['Teams', teams, startTeams],
])('%s', (title, service, start) => {
  async function connect(timeoutMs) {
    const standIn = await started(start);
    return { standIn, channel: createChannel(service, standIn.url, timeoutMs) };
  }

  it('shows the title, the lines and the link', async () => {
    const { standIn, channel } = await connect();
    expect(await channel.post(MESSAGE)).toEqual({ outcome: 'delivered' });
    const heading = service === slack ? ':red_circle: *[prod] Apply failed*' : '[prod] Apply failed';
    expect(standIn.messages).toEqual([{ text: [heading, 'One.', 'Two.'], links: [LINK], active: [] }]);
  });

  it("shows users' and Azure's text as it is, and acts on none of it", async () => {
    const { standIn, channel } = await connect();
    await channel.post({ ...MESSAGE, lines: [...HOSTILE, 'a\r\n\u202eb\0', ' '] });
    const [{ text, links, active }] = standIn.messages;
    expect(text.slice(1).map((line) => line.replaceAll('\u2060', ''))).toEqual([...HOSTILE, 'a b']);
    expect({ links, active }).toEqual({ links: [LINK], active: [] });
  });

  it.each(['&', '"', '語', '🎉', '{'])('takes a message however many %s it holds', async (character) => {
    const { standIn, channel } = await connect();
    await channel.post({ ...MESSAGE, lines: Array(100).fill(character.repeat(50_000)) });
    expect(standIn.messages).toMatchObject([{ links: [LINK] }]);
    expect(standIn.messages[0].text[1].isWellFormed()).toBe(true);
  });

  it.each([
    [
      { status: 429, headers: { 'retry-after': '30' } },
      { outcome: 'deferred', retryAfterSeconds: 30 },
    ],
    [{ status: 503, headers: { 'retry-after': 'soon' } }, { outcome: 'deferred' }],
    [{ status: 403 }, { outcome: 'deferred' }],
    [{ status: 413 }, { outcome: 'refused' }],
  ])('answers %j, which means %j', async (reply, outcome) => {
    const { standIn, channel } = await connect();
    standIn.fault = () => reply;
    expect(await channel.post(MESSAGE)).toEqual({ ...outcome, reason: `${title} answered ${reply.status}.` });
  });

  it('may give the time to come back as a date', async () => {
    const { standIn, channel } = await connect();
    standIn.fault = () => ({
      status: 429,
      headers: { 'retry-after': new Date(Date.now() + 3e6).toUTCString() },
    });
    expect((await channel.post(MESSAGE)).retryAfterSeconds).toBeCloseTo(3000, -2);
  });

  it('is not followed to another address', async () => {
    const [{ standIn, channel }, other] = [await connect(), await started(start)];
    standIn.fault = () => ({ status: 307, headers: { location: other.url } });
    expect(await channel.post(MESSAGE)).toEqual({ outcome: 'deferred', reason: `${title} answered 307.` });
    expect(other.requests).toEqual([]);
  });

  it('is not waited for without end', async () => {
    const { standIn, channel } = await connect(50);
    standIn.fault = () => 'hang';
    const reason = `${title} did not answer: TimeoutError.`;
    expect(await channel.post(MESSAGE)).toEqual({ outcome: 'deferred', reason });
  });

  it('cannot get its address into a reason by repeating it', async () => {
    const { standIn, channel } = await connect();
    standIn.fault = ({ url }) => ({ status: 500, body: `{"error":{"code":"${url.href}"}}` });
    expect((await channel.post(MESSAGE)).reason).toBe(`${title} answered 500.`);
  });
});

it('the code of a refusal is passed on', async () => {
  const [archived, off] = [await started(startSlack), await started(startTeams)];
  archived.channel.isArchived = off.workflow.isOff = true;
  expect([
    await createChannel(slack, archived.url).post(MESSAGE),
    await createChannel(teams, off.url).post(MESSAGE),
  ]).toEqual([
    { outcome: 'deferred', reason: 'Slack answered 410 channel_is_archived.' },
    { outcome: 'refused', reason: 'Teams answered 400 WorkflowTriggerIsNotEnabled.' },
  ]);
});

describe('the stand-in for Slack', () => {
  const section = (text) => ({ type: 'section', text: { type: 'mrkdwn', text } });

  it.each([
    ['no object', 'text', 'invalid_payload'],
    ['no text', {}, 'no_text'],
    ['a long section', { blocks: [section('a'.repeat(3001))] }, 'invalid_blocks'],
    ['an empty section', { blocks: [section('')] }, 'invalid_blocks'],
    ['51 blocks', { blocks: Array(51).fill(section('a')) }, 'invalid_blocks'],
  ])('refuses %s', async (_, body, code) => {
    const response = await post((await started(startSlack)).url, body);
    expect([response.status, await response.text()]).toEqual([400, code]);
  });

  it('takes one message a second, at its own address, and acts on markup', async () => {
    const { url, messages } = await started(startSlack, { now: () => 0 });
    const statuses = [];
    for (const to of [`${url}x`, url, url])
      statuses.push((await post(to, { text: '<!here> @channel www.a.b' })).status);
    expect(statuses).toEqual([404, 200, 429]);
    expect(new Set(messages[0].active)).toEqual(new Set(['<!here>', '@channel', 'www.a.b']));
  });
});

it('the stand-in for Teams wants its signature, acts on Markdown, and loses a bad card after a 202', async () => {
  const { url, messages, workflow } = await started(startTeams);
  const withText = (text) => {
    const body = teams.bodyOf(MESSAGE);
    body.attachments[0].content.body = [{ type: 'TextBlock', text }];
    return body;
  };
  expect((await post(url.slice(0, -1), withText('a'))).status).toBe(401);
  for (const body of [{ text: 'a' }, withText('a'.repeat(30_000)), withText('[a](b) <at>c</at>')])
    expect((await post(url, body)).status).toBe(202);
  expect([workflow.failedRuns, messages.map(({ active }) => active)]).toEqual([
    2,
    [['[a](b)', '<at>c</at>']],
  ]);
});
