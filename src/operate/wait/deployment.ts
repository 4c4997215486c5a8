// A wait that names a Deployment, whose Rollout may have yet to be created.

import type { Ref } from '../../api/kinds.ts';
import type { Deployment } from '../../api/objects.ts';
import type { Reader } from '../read.ts';
import { Refusal } from '../state/refusal.ts';
import { releaserOf } from '../target.ts';
import type { Reading } from './reading.ts';
import { type Report, Wait, type WaitOptions } from './wait.ts';

export const UNCREATED: Report = { note: "Waiting for the controller to create the Deployment's Rollout." };

export class DeploymentWait {
  readonly #ref: Ref;
  readonly #options: WaitOptions;
  #wait: Wait | undefined;
  #hasBegun = false;

  constructor(ref: Ref, options: WaitOptions) {
    this.#ref = ref;
    this.#options = options;
  }

  /** Undefined while there is no Rollout to read. */
  async read(reader: Reader): Promise<Reading | Refusal | undefined> {
    try {
      // Without the Deployment a status from before its latest template could pass, so one who may not read it is refused.
      const deployment = await reader.get<Deployment>(this.#ref);
      if (!this.#hasBegun) {
        const ref = await releaserOf(reader, this.#ref, deployment);
        this.#wait = ref && new Wait(ref, this.#options);
      }
    } catch (error) {
      if (error instanceof Refusal && error.reason !== 'not-installed') return error;
      throw error;
    }
    return this.#wait?.read(reader);
  }

  /** Takes what `read` gave. From the first report on, the wait stays with that Rollout. */
  report(reading: Reading | Refusal): Report {
    this.#hasBegun = true;
    return this.#wait?.report(reading) ?? UNCREATED;
  }
}
