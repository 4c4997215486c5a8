// Posts an alert to Alertmanager's API v2.
import { z } from 'zod';
import { endpoint } from '../../http/message.ts';
import { fields, flag, optional, text, textMap, whole } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { Setback, service } from './service.ts';

export const alertmanager = service({
  settings: fields({
    targets: z.array(text).min(1, 'needs an address').max(10, 'may have up to 10 addresses'),
    scheme: text.default('http'),
    apiPath: text.default('/api/v2/alerts'),
    basicAuth: fields({ username: optional, password: optional }).optional(),
    bearerToken: optional,
    timeout: whole.optional(),
    insecureSkipVerify: flag,
  }),
  block: fields({ labels: textMap.optional(), annotations: textMap.optional(), generatorURL: optional }),
  async send({ settings, message, block, template }, tools) {
    const { targets, scheme, apiPath, basicAuth, bearerToken, timeout, insecureSkipVerify: insecure } = settings;
    const alert = {
      labels: { alertname: template, ...block.labels },
      annotations: block.annotations ?? { description: message },
      generatorURL: block.generatorURL,
      startsAt: new Date(tools.clock.now()).toISOString(),
    };
    const headers = bearerToken ? { authorization: `Bearer ${bearerToken}` } : undefined;
    const timeoutMs = Math.min(timeout || 3, 60) * 1000;
    const request = {
      name: 'Alertmanager',
      json: [alert],
      headers,
      authentication: { basicAuth },
      timeoutMs,
      insecure,
    };
    const urls = targets.map((target) => endpoint(urlIn('targets', `${scheme}://${target}`), apiPath));
    // Every member of a cluster is to be told, and one that listens is enough.
    const results = await Promise.allSettled(urls.map((url) => post({ ...request, url }, tools)));
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    if (errors.length === urls.length) throw errors.find((error) => error instanceof Setback) ?? errors[0];
  },
});
