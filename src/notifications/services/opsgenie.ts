// https://docs.opsgenie.com/docs/alert-api. The recipient is a team.
import { z } from 'zod';
import { endpoint } from '../../http/message.ts';
import { fields, flag, optional, text, textMap } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { clipped, entryFor, service } from './service.ts';

const [LONGEST_MESSAGE, LONGEST_DESCRIPTION] = [130, 15_000];

export const opsgenie = service({
  settings: fields({ apiUrl: text.default('api.opsgenie.com'), apiKeys: textMap, insecureSkipVerify: flag }),
  perRecipient: 'apiKeys',
  block: fields({
    description: optional,
    priority: optional,
    alias: optional,
    note: optional,
    entity: optional,
    user: optional,
    actions: z.array(text).optional(),
    tags: z.array(text).optional(),
    details: textMap.optional(),
    visibleTo: z.array(fields({ type: text, id: optional, name: optional, username: optional })).optional(),
  }),
  async send({ settings, recipient, message, block }, tools) {
    const { apiUrl, apiKeys, insecureSkipVerify: insecure } = settings;
    const headers = { authorization: `GenieKey ${entryFor(recipient, 'apiKeys', apiKeys, tools)}` };
    const json = {
      ...block,
      message: clipped(message.trim(), LONGEST_MESSAGE),
      description: clipped(block.description ?? message, LONGEST_DESCRIPTION),
      responders: [{ type: 'team', [/^[\da-f-]{36}$/i.test(recipient) ? 'id' : 'name']: recipient }],
      source: 'Serin',
    };
    const url = endpoint(urlIn('apiUrl', apiUrl.includes('://') ? apiUrl : `https://${apiUrl}`), '/v2/alerts');
    await post({ name: 'Opsgenie', url, headers, json, insecure }, tools);
  },
});
