// Serin writes a StatefulSet's or DaemonSet's update strategy, and a manifest that states another keeps undoing that.

import { isStatefulSet, type PodOwner } from '../api/in-place/objects.ts';
import { type Remark, remark } from './rules.ts';

const STRATEGY = ['spec', 'updateStrategy'];
const PUT_BACK = 'which a GitOps tool would keep putting back';
const OR_IGNORE = 'or have the tool ignore /spec/updateStrategy';

/** Only the field that Serin writes is contested, so a StatefulSet may state the type, and either kind `maxUnavailable`. */
export function* checkUpdateStrategy(owner: PodOwner): Generator<Remark> {
  const { type, rollingUpdate: { partition, maxSurge = 0 } = {} } = owner.spec.updateStrategy ?? {};
  if (isStatefulSet(owner)) {
    if (partition === undefined) return;
    const cause = `is ${partition}, ${PUT_BACK} over Serin's own partition, and a pod that is created meanwhile can get a revision too early`;
    return yield remark(
      'contested-update-strategy',
      [...STRATEGY, 'rollingUpdate', 'partition'],
      `${cause}; remove it, ${OR_IGNORE}`,
    );
  }
  const surges = Number.parseInt(String(maxSurge), 10) > 0;
  if (type === 'RollingUpdate') {
    const surge = surges ? `, and each time maxSurge (${maxSurge}) lets new pods start before their step` : '';
    const cause = `is RollingUpdate, ${PUT_BACK} over Serin's OnDelete${surge}`;
    const fix = `use OnDelete, remove ${surges ? 'type and maxSurge' : 'it'}, ${OR_IGNORE}`;
    yield remark('contested-update-strategy', [...STRATEGY, 'type'], `${cause}; ${fix}`);
  } else if (surges) {
    const message = 'has no effect, since Serin stops each pod before its replacement starts; remove it';
    yield remark('no-effect', [...STRATEGY, 'rollingUpdate', 'maxSurge'], message);
  }
}
