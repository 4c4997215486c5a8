import { describe, expect, test } from 'vitest';
import { SERVICES } from '../../src/notifications/services/index.ts';
import { mock, type Respond } from '../providers/harness.ts';
import { APP, gitHub, SHA } from './github-mock.ts';
import { mailServer, sender } from './harness.ts';
import { describeService, MESSAGE, overHttp, SECRET } from './suite.ts';

const NAME = '{{.rollout.metadata.name}}';
const FACTS = '[{"name": "Why", "value": "{{.rollout.status.message}}"}]';
const facts = [{ name: 'Why', value: MESSAGE }];

/** For each type: its settings for an address, a recipient, and how its vendor answers. */
const OVER_HTTP = {
  alertmanager: [(at) => ({ targets: [new URL(at).host], bearerToken: '$key' }), '', { text: '' }],
  googlechat: [
    (at) => ({ webhooks: { team: `${at}/v1/spaces/A/messages?token=$key`, other: '$absent' } }),
    'team',
    { json: {} },
  ],
  grafana: [(at) => ({ apiUrl: `${at}/api`, apiKey: '$key' }), 'a|b', { json: { id: 1 } }],
  mattermost: [(at) => ({ apiURL: at, token: '$key' }), 'c1', { status: 201, json: {} }],
  opsgenie: [(at) => ({ apiUrl: at, apiKeys: { team: '$key' } }), 'team', { status: 202, json: {} }],
  pagerduty: [(at) => ({ apiURL: at, token: '$key', from: 'a@shop.test' }), 'P1', { status: 201, json: {} }],
  pagerdutyv2: [(at) => ({ apiURL: at, serviceKeys: { team: '$key' } }), 'team', { status: 202, json: {} }],
  slack: [
    (at) => ({ apiUrl: `${at}/api/`, token: '$key', signingSecret: '$absent' }),
    'team',
    { json: { ok: true, channel: 'C1', ts: '1.2' } },
  ],
  teams: [(at) => ({ recipientUrls: { team: `${at}/hook?sig=$key`, other: '$absent' } }), 'team', { text: '1' }],
  'teams-workflows': [
    (at) => ({ recipientUrls: { team: `${at}/hook?sig=$key`, other: '$absent' } }),
    'team',
    { status: 202, text: '' },
  ],
  telegram: [(at) => ({ apiURL: at, token: '$key' }), '-100|2', { json: { ok: true } }],
  webhook: [(at) => ({ url: `${at}/hooks?a=1`, headers: [{ name: 'X-Key', value: 'key $key' }] }), '', { text: '' }],
};

for (const [type, [settings, recipient, success]] of Object.entries<any>(OVER_HTTP))
  describeService({ type, recipient, start: overHttp(settings, success) });

const smtp = ({ port }) => ({ host: '127.0.0.1', port, from: 'serin@shop.test', username: 'serin', password: '$key' });
const reply = (responseCode, text) => Object.assign(new Error(text), { responseCode });

describeService({
  type: 'email',
  recipient: 'team@shop.test',
  async start(mood) {
    const errors = { 'is busy': reply(454, 'later'), refuses: reply(535, `unknown ${SECRET}`) };
    const server = await mailServer({
      onAuth: ({ password }, _, done) => done(errors[mood], { user: password === SECRET && 'serin' }),
      onConnect: (_, done) => mood === 'is silent' || done(),
    });
    const texts = () => server.mails.map(({ text }) => [text.trim()]);
    return { settings: smtp(server), texts, connections: () => server.connections };
  },
});

describeService({
  type: 'github',
  recipient: '',
  secret: APP.privateKey,
  block: { repoURLPath: 'shop/web', revisionPath: SHA, status: { state: 'failure' } },
  async start(mood) {
    const hub = await gitHub();
    const answers = {
      'is busy': () => ({ status: 503, text: '' }),
      refuses: ({ headers }) => ({ status: 401, text: `unknown ${headers.authorization}` }),
      'is silent': () => 'nothing',
    };
    hub.intercept = answers[mood];
    const texts = () => hub.statuses.map(({ description }) => [description]);
    return { settings: hub.settings, texts, connections: () => hub.server.connections };
  },
});

test('every service runs the suite', () => {
  expect([...Object.keys(OVER_HTTP), 'email', 'github'].sort()).toEqual([...SERVICES.keys()].sort());
});

/** A server for that type, and a function that sends to it. */
async function stage(type: string, respond: Respond = OVER_HTTP[type][2]) {
  const [[settings, recipient], server, { send }] = [OVER_HTTP[type], await mock(respond), sender()];
  return {
    send: (block?: object, { message = 'hello', ...more }: any = {}) =>
      send(
        type,
        { ...settings(server.address), ...more },
        { template: { message, [type]: block }, recipient, secrets: { key: SECRET } },
      ),
    requests: () =>
      server.requests.map(({ method, url, headers, body }) => {
        return {
          line: `${method} ${url.pathname}${url.search}`,
          headers,
          json: /^[[{]/.test(body) ? JSON.parse(body) : body,
        };
      }),
  };
}

const bearer = { authorization: `Bearer ${SECRET}` };

test.each<[string, object | undefined, string, object, unknown]>([
  [
    'alertmanager',
    { labels: { rollout: NAME }, annotations: { why: '{{.rollout.status.message}}' } },
    'POST /api/v2/alerts',
    bearer,
    [
      {
        labels: { alertname: 'news', rollout: 'web' },
        annotations: { why: MESSAGE },
        startsAt: expect.stringMatching(/Z$/),
      },
    ],
  ],
  [
    'googlechat',
    { threadKey: NAME, cardsV2: '- header:\n    title: {{.rollout.status.message}}' },
    `POST /v1/spaces/A/messages?token=${SECRET}&messageReplyOption=REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD`,
    {},
    { cardsV2: [{ cardId: 'card-1', card: { header: { title: MESSAGE } } }], thread: { threadKey: 'web' } },
  ],
  [
    'grafana',
    undefined,
    'POST /api/annotations',
    bearer,
    { time: expect.any(Number), tags: ['a', 'b'], text: 'hello' },
  ],
  [
    'mattermost',
    { attachments: FACTS },
    'POST /api/v4/posts',
    bearer,
    { channel_id: 'c1', message: 'hello', props: { attachments: facts } },
  ],
  [
    'opsgenie',
    { priority: 'P1', tags: [NAME], visibleTo: [{ Id: '007', Type: 'user' }] },
    'POST /v2/alerts',
    { authorization: `GenieKey ${SECRET}` },
    {
      ...{ message: 'hello', description: 'hello', priority: 'P1', tags: ['web'], source: 'Serin' },
      ...{ visibleTo: [{ id: '007', type: 'user' }], responders: [{ type: 'team', name: 'team' }] },
    },
  ],
  [
    'pagerduty',
    { title: NAME, urgency: 'high', priorityID: 'X' },
    'POST /incidents',
    { authorization: `Token token=${SECRET}`, from: 'a@shop.test', accept: 'application/vnd.pagerduty+json;version=2' },
    {
      incident: {
        ...{ type: 'incident', title: 'web', urgency: 'high', service: { id: 'P1', type: 'service_reference' } },
        ...{ priority: { id: 'X', type: 'priority_reference' }, body: { type: 'incident_body', details: 'hello' } },
      },
    },
  ],
  [
    'pagerdutyv2',
    { severity: 'critical', source: NAME, class: 'deploy', dedupKey: 'k' },
    'POST /v2/enqueue',
    {},
    {
      ...{ routing_key: SECRET, event_action: 'trigger', dedup_key: 'k', client: 'Serin' },
      payload: { summary: 'hello', severity: 'critical', source: 'web', class: 'deploy' },
    },
  ],
  [
    'slack',
    { blocks: FACTS, icon: ':ship:', username: NAME },
    'POST /api/chat.postMessage',
    { ...bearer, 'content-type': 'application/json; charset=utf-8' },
    { channel: 'team', text: 'hello', blocks: facts, icon_emoji: ':ship:', username: 'web' },
  ],
  [
    'teams',
    { title: NAME, facts: FACTS },
    `POST /hook?sig=${SECRET}`,
    {},
    {
      '@type': 'MessageCard',
      '@context': 'https://schema.org/extensions',
      title: 'web',
      text: 'hello',
      sections: [{ facts }],
    },
  ],
  [
    'teams-workflows',
    { facts: FACTS, potentialAction: '[{"name": "Open", "targets": [{"uri": "https://shop.test"}]}]' },
    `POST /hook?sig=${SECRET}`,
    {},
    {
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          content: {
            ...{
              type: 'AdaptiveCard',
              version: '1.4',
              actions: [{ type: 'Action.OpenUrl', title: 'Open', url: 'https://shop.test' }],
            },
            body: [
              { type: 'TextBlock', text: 'hello', wrap: true },
              { type: 'FactSet', facts: [{ title: 'Why', value: MESSAGE }] },
            ],
          },
        },
      ],
    },
  ],
  [
    'telegram',
    undefined,
    `POST /bot${SECRET}/sendMessage`,
    {},
    { chat_id: '-100', message_thread_id: 2, text: 'hello', parse_mode: 'Markdown' },
  ],
  [
    'webhook',
    { it: { method: 'put', path: `/to/${NAME}?b=2`, body: FACTS }, other: { body: '{{fail "not rendered"}}' } },
    'PUT /hooks/to/web?a=1&b=2',
    { 'x-key': `key ${SECRET}`, 'content-type': 'application/json' },
    facts,
  ],
])('%s makes the request that its API takes', async (type, block, line, headers, json) => {
  const { send, requests } = await stage(type);
  expect(await send(block)).toBeUndefined();
  expect(requests()).toEqual([{ line, headers: expect.objectContaining(headers), json }]);
});

test.each<[string, Respond, string, object | undefined]>([
  ['slack', { json: { ok: false, error: 'not_in_channel' } }, 'not_in_channel; invite the app', undefined],
  ['slack', { status: 429, headers: { 'retry-after': '30' }, text: '' }, 'answered 429', { afterMs: 30_000 }],
  ['slack', { text: '<html>' }, 'is not JSON', undefined],
  ['teams', { text: 'Microsoft Teams endpoint returned HTTP error 429' }, '429', { afterMs: 0 }],
  ['teams', { text: 'Summary or Text is required.' }, 'did not take the message', undefined],
  ['telegram', { status: 429, json: { ok: false, parameters: { retry_after: 7 } } }, 'rate limit', { afterMs: 7000 }],
])("%s reads its vendor's failure %j", async (type, answer, message, retry) => {
  const error = await (await stage(type, answer)).send();
  expect([error.message, error.retry]).toEqual([expect.stringContaining(message), retry]);
});

/** No mask knows this form. */
const ECHO = Buffer.from(SECRET).toString('hex');

test.each<[string, Respond]>([
  ['webhook', { status: 400, text: `no such path ${ECHO}` }],
  ['webhook', { status: 503, headers: { 'retry-after': ECHO }, text: ECHO }],
  ['webhook', (_, response) => void response.writeHead(400, ECHO).end()],
  ['webhook', (_, response) => void response.socket?.end(`${ECHO}\r\n\r\n`)],
  ['webhook', { status: 302, headers: { location: `ftp://${ECHO}` }, text: '' }],
  ['slack', { json: { ok: false, error: ECHO } }],
  ['slack', { json: { [ECHO]: ECHO } }],
  ['teams', { text: ECHO }],
  ['teams', { text: `HTTP error 429 ${ECHO}` }],
  ['telegram', { status: 400, json: { description: ECHO } }],
])('what %s says in a failure is not in the message: %j', async (type, answer) => {
  const { message } = await (await stage(type, answer)).send();
  expect(message).toMatch(/webhook|Slack|Teams|Telegram/);
  expect(message).not.toContain(ECHO.slice(0, 8));
});

test('Slack keeps a thread for each grouping key', async () => {
  const { send, requests } = await stage('slack');
  await send({ groupingKey: 'a' });
  await send({ groupingKey: 'a', notifyBroadcast: true });
  await send({ groupingKey: 'a', deliveryPolicy: 'Update' });
  await send({ groupingKey: 'a', deliveryPolicy: 'PostAndUpdate' });
  await send({ groupingKey: 'b', deliveryPolicy: 'Update' });
  await send({ groupingKey: 'a' }, { token: 'another' });
  const [start, update] = [{ channel: 'team' }, { channel: 'C1', ts: '1.2' }];
  const inThread = { ...start, thread_ts: '1.2' };
  expect(requests().map(({ line, json: { text, ...rest } }) => [line.split('.')[1], rest])).toEqual([
    ['postMessage', start],
    ['postMessage', { ...inThread, reply_broadcast: true }],
    ['update', update],
    ['update', update],
    ['postMessage', inThread],
    ['postMessage', start],
    ['postMessage', start],
  ]);
});

test('Telegram sends as plain text what is not Markdown', async () => {
  const unparsed = { status: 400, json: { ok: false, description: "Bad Request: can't parse entities" } };
  const { send, requests } = await stage('telegram', ({ body }) =>
    body.includes('parse_mode') ? unparsed : { json: {} },
  );
  expect(await send(undefined, { message: 'a_b' })).toBeUndefined();
  expect(requests().map(({ json }) => json.parse_mode)).toEqual(['Markdown', undefined]);
});

test("Opsgenie's message is cut to its limit, and the description has it all", async () => {
  const { send, requests } = await stage('opsgenie');
  await send(undefined, { message: 'a'.repeat(200) });
  expect(requests()[0].json).toMatchObject({ message: `${'a'.repeat(129)}…`, description: 'a'.repeat(200) });
});

test('one Alertmanager of several is enough', async () => {
  const [up, down] = [await mock({ text: '' }), await mock({ status: 500, text: '' })];
  const targets = [down, up].map(({ port }) => `127.0.0.1:${port}`);
  expect(
    await sender().send('alertmanager', { targets, basicAuth: { username: 'a', password: 'b' } }, {}),
  ).toBeUndefined();
  expect([up, down].map(({ requests }) => requests[0].headers.authorization)).toEqual(['Basic YTpi', 'Basic YTpi']);
});

test.each([
  [{ it: { path: 'a/../../admin' } }, {}, 'must not have ..'],
  [{ it: { path: 'a#/../../admin' } }, {}, 'must not have ..'],
  [{ it: { path: '%2E%2e/admin' } }, {}, 'must not have ..'],
  [{ it: { method: 'CONNECT' } }, {}, 'method must be'],
  [{}, { headers: [{ name: 'X-A', value: 'a\r\nX-B: b' }] }, 'holds a line break'],
  [{}, { url: 'file:///nothing' }, 'url is not a URL'],
  [{}, { retryMax: 'many' }, 'service.webhook.it: retryMax must be a whole number'],
])('a webhook refuses %j with %j', async (block, settings, message) => {
  const { send, requests } = await stage('webhook');
  expect((await send(block, settings)).message).toContain(message);
  expect(requests()).toEqual([]);
});

describe('email', () => {
  const onAuth = ({ username }, _, done) => done(null, { user: username });
  const send = (settings, template, recipient = 'a@shop.test, b@shop.test') =>
    sender().send('email', settings, { template, recipient, secrets: { key: SECRET } });

  test('values add no header and no markup', async () => {
    const server = await mailServer({ onAuth });
    const email = { subject: 'Über {{"a\\r\\nBcc: c@shop.test"}}', body: '<p>{{.rollout.status.message}}</p>' };
    expect(await send({ ...smtp(server), html: true }, { email })).toBeUndefined();
    const [{ subject, html, recipients, headers }] = server.mails;
    expect(subject).toBe('Über a Bcc: c@shop.test');
    expect(html.trim()).toBe('<p>a &#34;b&#34; &lt;c&gt;\nd</p>');
    expect([recipients, headers.has('bcc')]).toEqual([['a@shop.test', 'b@shop.test'], false]);
  });

  test('uses STARTTLS, and checks the certificate unless told not to', async () => {
    const server = await mailServer({ onAuth, hideSTARTTLS: false });
    expect((await send(smtp(server), { message: 'a' })).message).toContain('certificate');
    expect(await send({ ...smtp(server), insecure_skip_verify: true }, { message: 'a' })).toBeUndefined();
    expect(server.mails).toMatchObject([{ secure: true, user: 'serin' }]);
  });

  test.each(['onConnect', 'onAuth', 'onMailFrom', 'onRcptTo', 'onData'])(
    'what the server says at %s is not in the message',
    async (step) => {
      const refuse = (...args) => {
        args[0].resume?.();
        args.at(-1)(reply(554, ECHO));
      };
      const { message, quoting } = await send(smtp(await mailServer({ onAuth, [step]: refuse })), { message: 'a' });
      expect([message, quoting]).toEqual([expect.stringContaining('it answered 554; '), expect.stringContaining(ECHO)]);
      expect(message).not.toContain(ECHO);
    },
  );

  test('tells of a recipient that was refused, and does not send the others a second copy', async () => {
    const onRcptTo = ({ address }, _, done) => done(address.startsWith('b') ? reply(550, 'no') : null);
    const error = await send(smtp(await mailServer({ onAuth, onRcptTo })), { message: 'a' });
    expect([error.message, error.retry]).toEqual(['the mail server refused b@shop.test', undefined]);
  });
});
