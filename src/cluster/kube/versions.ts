import { type Kind, kindKey } from '../../api/kinds.ts';
import { hasStatus } from '../port.ts';
import type { Transport } from './transport.ts';

/** Which version the cluster serves of each kind that has several. One is used at a time, so no object is seen twice. */
export class ServedVersions {
  readonly #transport: Transport;
  readonly #found = new Map<string, Kind>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async of(kind: Kind): Promise<Kind> {
    return this.#found.get(kindKey(kind)) ?? this.afresh(kind);
  }

  /** Gives the kind itself if no version is served, so that a request for it fails as for any that is not installed. */
  async afresh(kind: Kind, signal?: AbortSignal): Promise<Kind> {
    if (!kind.otherVersions) return kind;
    const [group] = kind.apiVersion.split('/');
    for (const apiVersion of [kind.apiVersion, ...kind.otherVersions.map((version) => `${group}/${version}`)]) {
      const served = { ...kind, apiVersion };
      if (!(await this.#serves(served, signal))) continue;
      this.#found.set(kindKey(kind), served);
      return served;
    }
    this.#found.delete(kindKey(kind));
    return kind;
  }

  /** Every user may read the API's discovery documents. */
  async #serves({ apiVersion, plural }: Kind, signal: AbortSignal | undefined): Promise<boolean> {
    try {
      const { resources } = await this.#transport.json<{ resources: { name: string }[] }>({
        operation: `discover ${apiVersion}`,
        method: 'GET',
        path: `/apis/${apiVersion}`,
        signal,
      });
      return resources.some(({ name }) => name === plural);
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
  }
}
