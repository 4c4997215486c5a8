// Models of how kstatus and Argo CD judge a Deployment. Neither program runs in the tests.
import { expect } from 'vitest';
import { DEPLOYMENT, ROLLOUT } from '../../../src/api/kinds.ts';
import type { Deployed } from './deployed.ts';
import { imageOf } from './in-place-objects.ts';

type Verdict = 'waiting' | 'done' | 'failed';

function read({ metadata, spec, status }: any) {
  const condition = (type: string) => status.conditions?.find((each) => each.type === type) ?? {};
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, availableReplicas = 0, observedGeneration } = status;
  return {
    observedGeneration,
    generation: metadata.generation,
    wanted: spec.replicas,
    all: replicas,
    updated: updatedReplicas,
    ready: readyReplicas,
    available: availableReplicas,
    progressing: condition('Progressing'),
    isAvailable: condition('Available').status === 'True',
  };
}

/** It wants every count to be N and both conditions to agree. It overlooks an `observedGeneration` that is absent. */
function kstatus(deployment: any): Verdict {
  const { generation, observedGeneration = generation, wanted, progressing, ...seen } = read(deployment);
  if (observedGeneration !== generation) return 'waiting';
  if (progressing.reason === 'ProgressDeadlineExceeded') return 'failed';
  const isFull = seen.all === wanted && Math.min(seen.updated, seen.ready, seen.available) >= wanted;
  const isOver = progressing.status === 'True' && progressing.reason === 'NewReplicaSetAvailable';
  return isFull && isOver && seen.isAvailable ? 'done' : 'waiting';
}

/** Of the conditions it reads only the failure. It wants N updated pods, all of them available, and no others. */
function argoCd(deployment: any): Verdict {
  const { generation, observedGeneration = 0, wanted, progressing, all, updated, available } = read(deployment);
  if (deployment.spec.paused || observedGeneration < generation) return 'waiting';
  if (progressing.reason === 'ProgressDeadlineExceeded') return 'failed';
  return updated >= wanted && all <= updated && available >= updated ? 'done' : 'waiting';
}

/**
 * Follows every version of the Deployment from now on. The result waits for both judges to reach a verdict on an image, and
 * checks that they said nothing else but to wait, and did not say that it was done before its promotion.
 */
export async function judged(web: Deployed) {
  const [deployments, rollouts] = await Promise.all([web.follow(DEPLOYMENT), web.follow(ROLLOUT)]);
  // One etcd numbers the versions of all kinds, so they can be put in one order.
  const at = ({ metadata }: any) => Number(metadata.resourceVersion);
  return async (image: string, verdict: 'done' | 'failed') => {
    const versions = () => deployments.filter(({ spec }) => imageOf(spec.template) === image);
    for (const judge of [kstatus, argoCd]) {
      await web.until(`${judge.name} to say ${verdict}`, () => judge(versions().at(-1)) === verdict);
      expect(new Set(versions().map(judge)), judge.name).toEqual(new Set(['waiting', verdict]));
      if (verdict === 'failed') continue;
      const begun = at(versions()[0]);
      const { stableRS } = rollouts.findLast((each) => at(each) < begun).status;
      const promotion = await web.until('the promotion', () =>
        rollouts.find((each) => at(each) > begun && each.status.stableRS !== stableRS),
      );
      expect(versions().filter((each) => at(each) < at(promotion) && judge(each) === 'done')).toEqual([]);
    }
  };
}
