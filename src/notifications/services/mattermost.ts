// Creates a post through Mattermost's API v4. The recipient is a channel's ID.
import { endpoint } from '../../http/message.ts';
import { fields, flag, optional, text } from '../schema/shapes.ts';
import { objects, post, urlIn } from './request.ts';
import { jsonIn, service } from './service.ts';

export const mattermost = service({
  settings: fields({ apiURL: text, token: text, insecureSkipVerify: flag }),
  block: fields({ attachments: optional }),
  formats: () => ({ attachments: 'json' }),
  async send({ settings, recipient, message, block }, tools) {
    const url = endpoint(urlIn('apiURL', settings.apiURL), '/api/v4/posts');
    const headers = { authorization: `Bearer ${settings.token}` };
    const props = { attachments: jsonIn('mattermost.attachments', block.attachments, objects) };
    const json = { channel_id: recipient, message, props };
    await post({ name: 'Mattermost', url, headers, json, insecure: settings.insecureSkipVerify }, tools);
  },
});
