// Runs a Job for each measurement, which succeeds if the Job does.
import { describeRef, type Ref, refTo } from '../../api/kinds.ts';
import { controllerOf, type KubeObject, type Pod } from '../../api/objects.ts';
import { parseTime } from '../../api/time.ts';
import { ApiError, type Cluster, hasStatus } from '../../cluster/port.ts';
import { obstacleTo } from '../../core/analysis/job-start.ts';
import { endOf, JOB, JOB_POD, jobFor, jobName } from '../../core/analysis/jobs.ts';
import type { Observation } from '../../core/analysis/observation.ts';
import type { Provider, Task, Tools } from '../provider.ts';

/** Only a fallback: the controller asks again as soon as its watch shows a change in the Job or its pods. */
const POLL_MS = 15_000;
const SHORTEST_RETRY_MS = 1000;

export const jobProvider: Provider = {
  async measure(task, tools) {
    try {
      const found = await (task.pending?.metadata?.['job-name'] ? find : start)(task, tools.cluster);
      if (found instanceof ApiError) return untilCreated(found, task, tools);
      if (!found) return { type: 'verdict', phase: 'Error', message: 'the Job was deleted before its result was read' };
      const { name, namespace = '' } = found.metadata;
      return { ...(await observe(found, task, tools)), metadata: { 'job-name': name, 'job-namespace': namespace } };
    } catch (error) {
      // An outage of the API server says nothing about the Job, and an error would start a second one.
      if (!task.pending || (error instanceof ApiError && error.status < 429)) throw error;
      return unchanged(task, tools, `cannot read the Job: ${(error as Error).message}`);
    }
  },

  async cancel(task, { cluster }) {
    const found = await find(task, cluster);
    if (!found || endOf(found)) return;
    await cluster.delete(refTo(JOB, found), { uid: found.metadata.uid }).catch(ignoring(404));
  },
};

/** A 409 need not mean that the Job exists: a ResourceQuota whose count could not be updated gives one too. That is returned. */
async function start(task: Task, cluster: Cluster): Promise<KubeObject | ApiError> {
  try {
    return await cluster.create(JOB, jobFor(task.run, task.metric, task.serial));
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    return (await find(task, cluster)) ?? error;
  }
}

/** The measurement names no Job yet, so its next call creates one. The waits double, up to that of a poll. */
function untilCreated({ message }: ApiError, task: Task, { clock }: Tools): Observation {
  const waitedMs = clock.now() - (parseTime(task.pending?.startedAt) ?? clock.now());
  const resumeAt = clock.now() + Math.min(Math.max(waitedMs, SHORTEST_RETRY_MS), POLL_MS);
  return { type: 'pending', resumeAt, unstarted: true, message: `the Job will be tried again: ${message}` };
}

/** A measurement that Argo Rollouts began has a Job of another name. */
async function find({ run, metric, serial, pending }: Task, cluster: Cluster): Promise<KubeObject | undefined> {
  const own = jobName(run, metric.name, serial);
  for (const name of new Set([own, pending?.metadata?.['job-name'] ?? own])) {
    const ref: Ref = { kind: JOB, namespace: run.metadata.namespace ?? '', name };
    const found = await cluster.get(ref);
    if (!found) continue;
    if (controllerOf(found)?.uid === run.metadata.uid) return found;
    throw new ApiError(409, `${describeRef(ref)} exists, and is not this run's`);
  }
  return undefined;
}

async function observe(found: KubeObject, task: Task, tools: Tools): Promise<Observation> {
  const subject = describeRef(refTo(JOB, found));
  const end = endOf(found);
  if (end?.type === 'Complete') return { type: 'verdict', phase: 'Successful' };
  if (end) return { type: 'verdict', phase: 'Failed', message: `${subject} failed: ${end.message ?? end.reason}` };
  try {
    const obstacle = obstacleTo(found, await podsOf(found, tools.cluster), tools.clock.now());
    if (!obstacle) return pending(tools, false);
    if (!obstacle.isFinal) return pending(tools, true, `${subject} has not started: ${obstacle.cause}`);
    const message = `${subject} cannot start: ${obstacle.cause}`;
    return { type: 'verdict', phase: 'Inconclusive', final: true, message };
  } catch (error) {
    return unchanged(task, tools, `cannot tell whether the Job's pods have started: ${(error as Error).message}`);
  }
}

async function podsOf({ metadata }: KubeObject, cluster: Cluster): Promise<Pod[]> {
  const { items } = await cluster.list<Pod>(JOB_POD, { namespace: metadata.namespace, hasLabel: JOB_POD.hasLabel });
  return items.filter((pod) => controllerOf(pod)?.uid === metadata.uid);
}

function pending({ clock }: Tools, unstarted: boolean, message?: string): Observation {
  return { type: 'pending', resumeAt: clock.now() + POLL_MS, unstarted, message };
}

function unchanged(task: Task, tools: Tools, message: string): Observation {
  return pending(tools, task.pending?.phase !== 'Running', message);
}

function ignoring(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, status)) throw error;
  };
}
