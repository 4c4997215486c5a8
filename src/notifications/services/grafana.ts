// Creates an annotation through Grafana's HTTP API. The recipient is its tags, as `one|two`.
import { endpoint } from '../../http/message.ts';
import { fields, flag, text } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { service } from './service.ts';

export const grafana = service({
  settings: fields({ apiUrl: text, apiKey: text, insecureSkipVerify: flag }),
  async send({ settings, recipient, message }, tools) {
    const base = urlIn('apiUrl', settings.apiUrl);
    const url = endpoint(base, base.pathname === '/' ? '/api/annotations' : '/annotations');
    const headers = { authorization: `Bearer ${settings.apiKey}` };
    const json = { time: Math.floor(tools.clock.now()), tags: recipient.split('|').filter(Boolean), text: message };
    await post({ name: 'Grafana', url, headers, json, insecure: settings.insecureSkipVerify }, tools);
  },
});
