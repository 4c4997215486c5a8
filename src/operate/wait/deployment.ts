// A wait that names a Deployment. Its Rollout may have yet to be created, may give way to another, and may go with the promotion.

import { describeRef, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { CANARY } from '../../api/labels.ts';
import type { Deployment, PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { holdsTemplateBack } from '../../core/model/in-place.ts';
import { newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { storedTemplate } from '../../workloads/template.ts';
import type { Revision } from '../../workloads/workload.ts';
import { type Reader, readAll, readDeploymentRevisions, unlessForbidden } from '../read.ts';
import { Refusal } from '../state/refusal.ts';
import { releaserOf, releasersAmong } from '../target.ts';
import type { Reading } from './reading.ts';
import { type Report, Wait, type WaitOptions } from './wait.ts';

export const UNCREATED: Report = { note: "Waiting for the controller to create the Deployment's Rollout." };

export class DeploymentWait {
  readonly #ref: Ref;
  readonly #options: WaitOptions;
  #wait: Wait | undefined;
  /** The last report of the present Rollout. */
  #last: Report | undefined;
  /** The one that is followed. */
  #template: PodTemplate | undefined;
  #isHandedBack = false;

  constructor(ref: Ref, options: WaitOptions) {
    this.#ref = ref;
    this.#options = options;
  }

  /** Undefined while there is no Rollout to read. */
  async read(reader: Reader): Promise<Reading | Refusal | undefined> {
    // Without the Deployment a status from before its latest template could pass, so one who may not read it is refused.
    const deployment = await reader.get<Deployment>(this.#ref);
    if (this.#wait && this.#last) {
      const reading = await this.#wait.read(reader);
      const isGone = reading instanceof Refusal || reading.rollout.metadata.deletionTimestamp;
      if (!isGone || !deployment || !(await this.#goesOnWithout(reader, deployment))) return reading;
      this.#last = undefined;
    }
    try {
      const ref = await releaserOf(reader, this.#ref, deployment);
      this.#wait = ref && new Wait(ref, this.#options);
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
    return this.#wait?.read(reader);
  }

  /** Takes what `read` gave. */
  report(reading: Reading | Refusal): Report {
    if (this.#isHandedBack) {
      const detail = `It was promoted, and ${describeRef(this.#ref)} has been handed back to Kubernetes.`;
      return { summary: this.#last?.summary, revision: this.#last?.revision, ending: { outcome: 'promoted', detail } };
    }
    this.#last = this.#wait?.report(reading) ?? UNCREATED;
    if (!this.#last.awaited && !(reading instanceof Refusal)) this.#template ??= reading.template;
    return this.#last;
  }

  /** Whether another Rollout takes the same template on. If none does, that may be because the template has been promoted. */
  async #goesOnWithout(reader: Reader, deployment: Deployment): Promise<boolean> {
    const { metadata, spec } = deployment;
    if (this.#template && storedTemplate(this.#template) !== storedTemplate(spec.template)) return false;
    const rollouts = await readAll<Rollout>(reader, ROLLOUT, { namespace: metadata.namespace }).catch(unlessForbidden);
    const [heir] = releasersAmong(rollouts ?? [], metadata.name, deployment);
    if ((heir && !heir.metadata.deletionTimestamp) || metadata.annotations?.[CANARY] !== undefined) return true;
    const revisions = await readDeploymentRevisions(reader, deployment).catch(unlessForbidden);
    this.#isHandedBack = Boolean(this.#template && revisions && isReleased(deployment, revisions));
    return false;
  }
}

/** Before Serin has labelled the ReplicaSets, a template can be held with no record of that, and then it has none of them. */
function isReleased(deployment: Deployment, revisions: Revision[]): boolean {
  return (
    !holdsTemplateBack(deployment, revisions) && newReplicaSetAmong(revisions, deployment.spec.template) !== undefined
  );
}
