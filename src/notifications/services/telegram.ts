// https://core.telegram.org/bots/api#sendmessage. The recipient is a channel's name, or `CHAT_ID|THREAD_ID`.
import { z } from 'zod';
import { SafeError } from '../../core/analysis/safe-error.ts';
import { endpoint, jsonOf, type Reply } from '../../http/message.ts';
import { fields, text } from '../schema/shapes.ts';
import { accepted, exchange, urlIn } from './request.ts';
import { clipped, Setback, service } from './service.ts';

const LONGEST_TEXT = 4096;

const flooded = z.object({ parameters: z.object({ retry_after: z.number() }) });

export const telegram = service({
  settings: fields({ token: text, apiURL: text.default('https://api.telegram.org') }),
  async send({ settings, recipient, message }, tools) {
    tools.conceal(settings.token);
    const url = endpoint(urlIn('apiURL', settings.apiURL), `/bot${settings.token}/sendMessage`);
    const [chat = '', thread] = recipient.split('|');
    const plain = {
      chat_id: /^(-?\d+$|@)/.test(chat) ? chat : `@${chat}`,
      message_thread_id: thread ? Number(thread) : undefined,
      text: clipped(message, LONGEST_TEXT),
    };
    const send = (json: object): Promise<Reply> => exchange({ name: 'Telegram', url, json }, tools);
    let reply = await send({ ...plain, parse_mode: 'Markdown' });
    // One underscore in a value is enough for that.
    if (reply.status === 400 && reply.text.includes("can't parse entities")) reply = await send(plain);
    const seconds = flooded.safeParse(jsonOf(reply)).data?.parameters.retry_after;
    if (seconds !== undefined)
      throw new Setback(new SafeError('Telegram says that its rate limit is reached'), seconds * 1000);
    accepted(reply);
  },
});
