// Creates an incident through PagerDuty's REST API. The recipient is a service's ID.
import { endpoint } from '../../http/message.ts';
import { fields, optional, text } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { clipped, service } from './service.ts';

export const LONGEST_TITLE = 1024;

export const pagerDuty = service({
  settings: fields({ token: text, from: text, serviceID: optional, apiURL: text.default('https://api.pagerduty.com') }),
  block: fields({ title: optional, body: optional, urgency: optional, priorityID: optional }),
  async send({ settings, recipient, message, block }, tools) {
    tools.conceal(settings.token);
    const headers = {
      authorization: `Token token=${settings.token}`,
      accept: 'application/vnd.pagerduty+json;version=2',
      from: settings.from,
    };
    const incident = {
      type: 'incident',
      title: clipped(block.title ?? message, LONGEST_TITLE),
      service: { id: recipient || settings.serviceID, type: 'service_reference' },
      urgency: block.urgency,
      priority: block.priorityID && { id: block.priorityID, type: 'priority_reference' },
      body: { type: 'incident_body', details: block.body ?? message },
    };
    const url = endpoint(urlIn('apiURL', settings.apiURL), '/incidents');
    await post({ name: 'PagerDuty', url, headers, json: { incident } }, tools);
  },
});
