// Teams workflows, whose webhook trigger takes Adaptive Cards as the attachments of a message.
import { z } from 'zod';
import { fields, optional } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { entryFor, jsonIn, service } from './service.ts';
import { CARD_FIELDS, CARD_FORMATS, object, settings } from './teams.ts';

const block = fields({ ...CARD_FIELDS, adaptiveCard: optional });

const facts = z.array(z.object({ name: z.coerce.string(), value: z.coerce.string() }));
const sections = z.array(z.object({ facts: facts.default([]) }));
const actions = z.array(z.object({ name: optional, targets: z.array(z.object({ uri: z.string() })).default([]) }));

/** A card has no colours but these. */
const COLOUR = /^(default|dark|light|accent|good|warning|attention)$/i;

export const teamsWorkflows = service({
  settings,
  perRecipient: 'recipientUrls',
  block,
  formats: () => ({ ...CARD_FORMATS, adaptiveCard: 'json' }),
  async send({ settings, recipient, message, block }, tools) {
    const url = urlIn('recipientUrls', entryFor(recipient, 'recipientUrls', settings.recipientUrls, tools));
    const card = jsonIn('teams-workflows.adaptiveCard', block.adaptiveCard, object);
    const whole = card ? undefined : jsonIn('teams-workflows.template', block.template, object);
    const attachment = {
      contentType: 'application/vnd.microsoft.card.adaptive',
      content: card ?? cardOf(block, message),
    };
    const json = whole ?? { type: 'message', attachments: [attachment] };
    await post({ name: 'Teams', url, json, insecure: settings.insecureSkipVerify }, tools);
  },
});

function cardOf(written: z.output<typeof block>, message: string): object {
  const { title, text = message, themeColor = '' } = written;
  const color = COLOUR.test(themeColor) ? themeColor : undefined;
  const sets = [
    jsonIn('teams-workflows.facts', written.facts, facts) ?? [],
    ...(jsonIn('teams-workflows.sections', written.sections, sections) ?? []).map((section) => section.facts),
  ];
  const links = jsonIn('teams-workflows.potentialAction', written.potentialAction, actions) ?? [];
  return {
    type: 'AdaptiveCard',
    version: '1.4',
    body: [
      title && { type: 'TextBlock', text: title, size: 'Large', weight: 'Bolder', wrap: true, color },
      text && { type: 'TextBlock', text, wrap: true },
      ...sets.map(
        (set) => set.length > 0 && { type: 'FactSet', facts: set.map(({ name, value }) => ({ title: name, value })) },
      ),
    ].filter(Boolean),
    actions: links.flatMap(({ name, targets: [target] }) =>
      target ? { type: 'Action.OpenUrl', title: name, url: target.uri } : [],
    ),
  };
}
