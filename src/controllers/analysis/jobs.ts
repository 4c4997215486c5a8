// What a watch adds to the Job provider: a Job's news is heard at once, and no Job is left behind, whatever was killed when.

import type { AnalysisRun } from '../../api/analysis.ts';
import type { KubeObject } from '../../api/objects.ts';
import { versionOf } from '../../cluster/resource-version.ts';
import { isCurrent, JOB, JOB_POD, metricOf } from '../../core/analysis/jobs.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { kindsAreReady } from '../../runtime/kind-controller.ts';

/** The run's Jobs, as far as the cache knows them. Jobs are watched from the first run that may have one. */
export function jobsOf(dependencies: Dependencies, key: string, run: AnalysisRun): KubeObject[] {
  const { namespace = '', uid } = run.metadata;
  const mayHaveJobs = run.status?.metricResults && run.spec?.metrics?.some(({ provider }) => provider?.job);
  if (!mayHaveJobs || !kindsAreReady(dependencies, key, [JOB])) return [];
  return dependencies.cache.store(JOB, namespace).ownedBy(namespace, uid);
}

/** For each metric that awaits a Job, a text that changes whenever the Job or one of its pods does. */
export function newsOf(
  { cache, reads }: Dependencies,
  key: string,
  run: AnalysisRun,
  jobs: KubeObject[],
): Map<string, string> {
  const news = new Map<string, string>();
  for (const job of jobs.filter((each) => isCurrent(each, run))) {
    const { namespace = '', uid } = job.metadata;
    reads.noteOwned(key, JOB_POD, namespace, uid);
    news.set(metricOf(job), [job, ...cache.store(JOB_POD, namespace).ownedBy(namespace, uid)].map(versionOf).join());
  }
  return news;
}
