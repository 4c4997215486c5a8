// https://docs.slack.dev/reference/methods/chat.postMessage, and chat.update
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { oneOf, SafeError } from '../../core/analysis/safe-error.ts';
import { endpoint, read } from '../../http/message.ts';
import { fields, flag, optional, text } from '../schema/shapes.ts';
import { objects, post, urlIn } from './request.ts';
import { jsonIn, type Letter, SEE_THE_REPLY, Setback, service, type Tools } from './service.ts';

const settings = fields({
  token: text,
  apiURL: text.default('https://slack.com/api'),
  username: optional,
  icon: optional,
  disableUnfurl: flag,
  insecureSkipVerify: flag,
});

const block = fields({
  attachments: optional,
  blocks: optional,
  username: optional,
  icon: optional,
  groupingKey: optional,
  notifyBroadcast: flag,
  deliveryPolicy: text.regex(/^(Post|PostAndUpdate|Update)?$/, 'must be Post, PostAndUpdate or Update').optional(),
});

type SlackLetter = Letter<z.output<typeof settings>, z.output<typeof block>>;

const answer = z.object({ ok: z.boolean(), error: optional, channel: optional, ts: optional });

/** A thread's first message. Only its channel's ID will do for an update. */
type Thread = Pick<z.output<typeof answer>, 'channel' | 'ts'>;

const MOST_THREADS = 5000;
const PASSING = ['ratelimited', 'rate_limited', 'internal_error', 'service_unavailable', 'request_timeout'];
/** Only these errors and those above are named, since any other text could be an echo of the token. */
const FIXES = new Map([
  ['not_in_channel', 'invite the app to the channel'],
  ['channel_not_found', "check the channel's name, and invite the app to it"],
  ['is_archived', 'subscribe another channel'],
  ['restricted_action', "check the workspace's settings for who may post"],
  ['invalid_auth', 'check the token'],
  ['not_authed', 'check the token'],
  ['token_revoked', 'replace the token'],
  ['account_inactive', 'replace the token'],
  ['missing_scope', 'give the app the scope chat:write'],
  ['msg_too_long', 'shorten the message'],
  ['no_text', 'give the template a message'],
  ['too_many_attachments', 'send fewer attachments'],
]);

export const slack = service({
  settings,
  block,
  formats: () => ({ attachments: 'json', blocks: 'json' }),
  async send(letter, tools) {
    const { groupingKey, deliveryPolicy: policy = 'Post', notifyBroadcast } = letter.block;
    const content = contentOf(letter);
    const key = threadKey(letter);
    const thread = groupingKey ? (tools.memory.get(key) as Thread | undefined) : undefined;
    // The update comes first, since repeating it after a failure does no harm.
    if (thread && policy !== 'Post') await call('chat.update', { ...content, ...thread }, letter, tools);
    if (thread && policy === 'Update') return;
    const reply = thread && { thread_ts: thread.ts, reply_broadcast: notifyBroadcast };
    const message = { channel: letter.recipient, ...content, ...appearanceOf(letter), ...reply };
    const posted = await call('chat.postMessage', message, letter, tools);
    if (groupingKey) remember(key, thread ?? posted, tools);
  },
});

function contentOf({ message, block }: SlackLetter): object {
  return {
    text: message,
    attachments: jsonIn('slack.attachments', block.attachments, objects),
    blocks: jsonIn('slack.blocks', block.blocks, objects),
  };
}

function appearanceOf({ settings, block }: SlackLetter): object {
  const icon = block.icon ?? settings.icon;
  return {
    username: block.username ?? settings.username,
    [icon?.startsWith(':') ? 'icon_emoji' : 'icon_url']: icon,
    ...(settings.disableUnfurl && { unfurl_links: false, unfurl_media: false }),
  };
}

/** With the token, so that no other workspace or tenant finds the thread. */
function threadKey({ settings, recipient, block }: SlackLetter): string {
  const parts = [settings.apiURL, settings.token, recipient, block.groupingKey];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64');
}

function remember(key: string, thread: Thread, { memory }: Tools): void {
  memory.delete(key);
  memory.set(key, thread);
  const [oldest = key] = memory.keys();
  if (memory.size > MOST_THREADS) memory.delete(oldest);
}

/** Slack refuses with status 200. */
async function call(method: string, json: object, { settings }: SlackLetter, tools: Tools): Promise<Thread> {
  const url = endpoint(urlIn('apiURL', settings.apiURL), `/${method}`);
  const headers = { authorization: `Bearer ${settings.token}` };
  const reply = await post({ name: 'Slack', url, headers, json, insecure: settings.insecureSkipVerify }, tools);
  const { ok, error = 'no reason given', channel, ts } = read(reply, answer);
  if (ok) return { channel: channel?.slice(0, 64), ts: ts?.slice(0, 64) };
  const known = oneOf([...PASSING, ...FIXES.keys()], error);
  const fix = FIXES.get(error);
  const message = `Slack refused the message: ${error}${fix ? `; ${fix}` : ''}`;
  const refused = new SafeError(known ? message : `Slack refused the message; ${SEE_THE_REPLY}`, message);
  throw PASSING.includes(error) ? new Setback(refused) : refused;
}
