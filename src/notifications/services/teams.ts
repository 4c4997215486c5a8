// Office 365 connectors, which take a MessageCard. Microsoft has replaced them with workflows.
import { z } from 'zod';
import { fields, flag, optional, textMap } from '../schema/shapes.ts';
import { objects, post, refusalIn, urlIn } from './request.ts';
import { entryFor, jsonIn, SEE_THE_REPLY, Setback, service } from './service.ts';

export const settings = fields({ recipientUrls: textMap, insecureSkipVerify: flag });

export const CARD_FIELDS = {
  title: optional,
  text: optional,
  summary: optional,
  themeColor: optional,
  facts: optional,
  sections: optional,
  potentialAction: optional,
  /** The whole body. */
  template: optional,
};

export const CARD_FORMATS = { facts: 'json', sections: 'json', potentialAction: 'json', template: 'json' } as const;

export const object = z.record(z.string(), z.unknown());

export const teams = service({
  settings,
  perRecipient: 'recipientUrls',
  block: fields(CARD_FIELDS),
  formats: () => CARD_FORMATS,
  async send({ settings, recipient, message, block }, tools) {
    const url = urlIn('recipientUrls', entryFor(recipient, 'recipientUrls', settings.recipientUrls, tools));
    const facts = jsonIn('teams.facts', block.facts, objects);
    const json = jsonIn('teams.template', block.template, object) ?? {
      '@type': 'MessageCard',
      '@context': 'https://schema.org/extensions',
      title: block.title,
      summary: block.summary,
      text: block.text ?? message,
      themeColor: block.themeColor,
      sections: [...(jsonIn('teams.sections', block.sections, objects) ?? []), ...(facts ? [{ facts }] : [])],
      potentialAction: jsonIn('teams.potentialAction', block.potentialAction, objects),
    };
    const reply = await post({ name: 'Teams', url, json, insecure: settings.insecureSkipVerify }, tools);
    // A connector answers 1 for success, and tells of a failure, its rate limit too, with status 200.
    if (['1', ''].includes(reply.text.trim())) return;
    const [, status] = /HTTP error (429|5\d\d)/.exec(reply.text) ?? [];
    if (status) throw new Setback(refusalIn(reply, `its connector met a ${status}`));
    throw refusalIn(reply, `it did not take the message, so ${SEE_THE_REPLY}`);
  },
});
