// A wait that names a workload. Its Rollout may have yet to be created, may give way to another, and may go with the promotion.

import { type InPlaceWorkload, isPodOwner } from '../../api/in-place/objects.ts';
import { describeRef, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { CANARY } from '../../api/labels.ts';
import type { PodTemplate } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { holdsTemplateBack } from '../../core/model/in-place.ts';
import { storedTemplate } from '../../workloads/template.ts';
import { type Reader, readAll, unlessForbidden } from '../read.ts';
import { readWorkloadRevisions, type WorkloadRevisions } from '../read-workload.ts';
import { Refusal } from '../state/refusal.ts';
import { releaserOf, releasersAmong } from '../target.ts';
import type { Reading } from './reading.ts';
import { type Report, Wait, type WaitOptions } from './wait.ts';

export function uncreated(ref: Ref): Report {
  return { uncreated: ref, note: `Waiting for the controller to create the ${ref.kind.kind}'s Rollout.` };
}

export class WorkloadWait {
  readonly ref: Ref;
  readonly #options: WaitOptions;
  #wait: Wait | undefined;
  /** The last report of the present Rollout. */
  #last: Report | undefined;
  /** The one that is followed. */
  #template: PodTemplate | undefined;
  #isHandedBack = false;

  constructor(ref: Ref, options: WaitOptions) {
    this.ref = ref;
    this.#options = options;
  }

  /** Undefined while there is no Rollout to read. */
  async read(reader: Reader): Promise<Reading | Refusal | undefined> {
    // Without the workload a status from before its latest template could pass, so one who may not read it is refused.
    const workload = await reader.get<InPlaceWorkload>(this.ref);
    if (this.#wait && this.#last) {
      const reading = await this.#wait.read(reader);
      const isGone = reading instanceof Refusal || reading.rollout.metadata.deletionTimestamp;
      if (!isGone || !workload || !(await this.#goesOnWithout(reader, workload))) return reading;
      this.#last = undefined;
    }
    try {
      const ref = await releaserOf(reader, this.ref, workload);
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
      const detail = `It was promoted, and ${describeRef(this.ref)} has been handed back to Kubernetes.`;
      return { summary: this.#last?.summary, revision: this.#last?.revision, ending: { outcome: 'promoted', detail } };
    }
    this.#last = this.#wait?.report(reading) ?? uncreated(this.ref);
    if (!this.#last.awaited && !(reading instanceof Refusal)) this.#template ??= reading.template;
    return this.#last;
  }

  /** Whether another Rollout takes the same template on. If none does, that may be because the template has been promoted. */
  async #goesOnWithout(reader: Reader, workload: InPlaceWorkload): Promise<boolean> {
    const { metadata, spec } = workload;
    if (this.#template && storedTemplate(this.#template) !== storedTemplate(spec.template)) return false;
    const rollouts = await readAll<Rollout>(reader, ROLLOUT, { namespace: metadata.namespace }).catch(unlessForbidden);
    const [heir] = releasersAmong(rollouts ?? [], this.ref, workload);
    if ((heir && !heir.metadata.deletionTimestamp) || metadata.annotations?.[CANARY] !== undefined) return true;
    const revisions = await readWorkloadRevisions(reader, workload).catch(unlessForbidden);
    this.#isHandedBack = Boolean(this.#template && revisions && isReleased(workload, revisions));
    return false;
  }
}

/**
 * Before Serin has labelled the revisions, a template can be held with no record of that. A Deployment then has no ReplicaSet of
 * it, and any other workload still has pods of another.
 */
function isReleased(workload: InPlaceWorkload, { all, current, running }: WorkloadRevisions): boolean {
  if (holdsTemplateBack(workload, all) || !current) return false;
  return !isPodOwner(workload) || running.every((each) => each === current);
}
