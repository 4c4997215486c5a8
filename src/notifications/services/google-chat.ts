// A space's incoming webhook, which is spaces.messages.create in the Google Chat API.
import { parse } from 'yaml';
import { fields, flag, optional, textMap } from '../schema/shapes.ts';
import { objects, post, urlIn } from './request.ts';
import { entryFor, service } from './service.ts';

export const googleChat = service({
  settings: fields({ webhooks: textMap, insecureSkipVerify: flag }),
  perRecipient: 'webhooks',
  block: fields({ cards: optional, cardsV2: optional, threadKey: optional }),
  formats: () => ({ cards: 'yaml', cardsV2: 'yaml' }),
  async send({ settings, recipient, message, block }, tools) {
    const url = urlIn('webhooks', entryFor(recipient, 'webhooks', settings.webhooks, tools));
    const { threadKey } = block;
    if (threadKey) url.searchParams.set('messageReplyOption', 'REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD');
    const cards = cardsIn('cards', block.cards);
    const cardsV2 = cardsIn('cardsV2', block.cardsV2)?.map((card, i) => ({ cardId: `card-${i + 1}`, card }));
    const json = { ...(cards || cardsV2 ? { cards, cardsV2 } : { text: message }), thread: threadKey && { threadKey } };
    await post({ name: 'Google Chat', url, json, insecure: settings.insecureSkipVerify }, tools);
  },
});

function cardsIn(field: string, text: string | undefined): object[] | undefined {
  try {
    return text?.trim() ? objects.parse(parse(text, { logLevel: 'error' })) : undefined;
  } catch {
    throw new Error(
      `googlechat.${field} does not render as a list of cards; see it with \`serin notifications template notify\``,
    );
  }
}
