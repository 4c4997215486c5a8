import { quoted } from '../api/words.ts';
import { metadataOf } from '../manifests/identity.ts';
import { endlessMetricsIn } from '../plan/templates.ts';
import { faultsOf } from './analysis.ts';
import { runOf } from './arguments.ts';
import { requestsOf } from './requests.ts';
import { type Remark, remark } from './rules.ts';
import type { Source } from './subject.ts';

/** A template that was written for the background, where an update waits for it to end. */
export function* checkGates(source: Source): Generator<Remark> {
  for (const request of requestsOf(source.manifest).filter(({ isGate }) => isGate)) {
    for (const template of runOf(source, request).templates) {
      const [metric] = endlessMetricsIn(template.object);
      if (metric === undefined || faultsOf(template).length > 0) continue;
      const what = `metric ${quoted(metric)} of template ${quoted(metadataOf(template).name)}`;
      const cause = `never passes, since ${what} has an interval and no count`;
      yield remark('endless-analysis', request.path, `${cause}; set count or consecutiveSuccessLimit`);
    }
  }
}
