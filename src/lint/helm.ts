// What a chart's Rollout needs, so that Helm can wait for it.

import { statusFormatProblem } from '../api/checks/status-format.ts';
import { STATUS_FORMAT } from '../api/labels.ts';
import { statusFormatOf } from '../api/status-format.ts';
import { metadataOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { type Remark, remark } from './rules.ts';
import type { Subject } from './subject.ts';

export function isFromHelm(manifest: Manifest): boolean {
  const { labels = {} } = metadataOf(manifest);
  const isLabelled =
    labels['app.kubernetes.io/managed-by'] === 'Helm' || labels.heritage === 'Helm' || 'helm.sh/chart' in labels;
  return isLabelled || manifest.hasHelmSource === true;
}

export function* checkStatusFormat({ manifest, written }: Subject): Generator<Remark> {
  const problem = statusFormatProblem(written);
  if (problem) return yield remark('invalid-annotation', problem.path, problem.message);
  if (manifest.annotated || statusFormatOf(written) || !isFromHelm(manifest)) return;
  const cause = `lacks the annotation ${STATUS_FORMAT}, so Helm 4's --wait and Flux time out on this Rollout`;
  const fix = "set it to kstatus, or to argo if Argo Rollouts' own tools must read the status";
  yield remark('helm-cannot-wait', ['metadata'], `${cause}; ${fix}`);
}
