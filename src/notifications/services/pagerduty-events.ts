// Triggers an alert through PagerDuty's Events API v2.
import { endpoint } from '../../http/message.ts';
import { fields, optional, text, textMap } from '../schema/shapes.ts';
import { LONGEST_TITLE } from './pagerduty.ts';
import { post, urlIn } from './request.ts';
import { clipped, entryFor, service } from './service.ts';

export const pagerDutyEvents = service({
  settings: fields({ serviceKeys: textMap, apiURL: text.default('https://events.pagerduty.com') }),
  perRecipient: 'serviceKeys',
  block: fields({
    summary: optional,
    severity: optional,
    source: optional,
    component: optional,
    group: optional,
    class: optional,
    url: optional,
    dedupKey: optional,
  }),
  async send({ settings, recipient, message, block }, tools) {
    const { summary = message, severity = 'error', source = 'serin', url: link, dedupKey, ...rest } = block;
    const json = {
      routing_key: entryFor(recipient, 'serviceKeys', settings.serviceKeys, tools),
      event_action: 'trigger',
      dedup_key: dedupKey,
      client: 'Serin',
      client_url: link,
      payload: { summary: clipped(summary, LONGEST_TITLE), severity, source, ...rest },
    };
    await post({ name: 'PagerDuty', url: endpoint(urlIn('apiURL', settings.apiURL), '/v2/enqueue'), json }, tools);
  },
});
