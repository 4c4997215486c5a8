// The content that ConfigMaps and Secrets have in a plan. No Secret's value gets into the embedded cluster, so nothing that the
// controller says or names there can follow from one.

import type { ConfigName } from '../api/config.ts';
import type { ConfigObject } from '../api/objects.ts';

export type Content = Pick<ConfigObject, 'data' | 'binaryData'>;

/** No real key has a space. Being in the content, the mark also reaches the copies that the controller makes. */
const ASSUMED_KEY = 'assumed content';

/** For an object that is not at hand. Two are equal if their labels are. */
export function assumedContent(label = ''): Content {
  return { data: { [ASSUMED_KEY]: Buffer.from(label).toString('base64') } };
}

export function isAssumed({ data = {} }: Content): boolean {
  return ASSUMED_KEY in data;
}

/** Gives each distinct value of a Secret a serial number in its place, which keeps only which values are equal. */
export class SecretValues {
  readonly #numbers = new Map<string, number>();

  /** A ConfigMap's content stays as it is. */
  withheldFrom({ kind }: Pick<ConfigName, 'kind'>, { data, binaryData }: Content): Content {
    if (kind === 'ConfigMap') return { data, binaryData };
    return { data: Object.fromEntries(Object.entries(data ?? {}).map(([key, value]) => [key, this.#standIn(value)])) };
  }

  #standIn(value: string): string {
    const number = this.#numbers.get(value) ?? this.#numbers.size;
    this.#numbers.set(value, number);
    return btoa(`made-up secret ${number}`);
  }
}
