import { hashLabelOf } from '../../api/in-place/rollout.ts';
import { describeRef, ROLLOUT } from '../../api/kinds.ts';
import { MANAGED_BY } from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import type { Service } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { type BackendName, type Selector, UnusableObject } from '../../routers/router.ts';
import { namesService, serviceRef } from '../model/routing.ts';
import type { Snapshot } from '../model/snapshot.ts';

/**
 * A backend's Service. Throws UnusableObject if it is missing or another Rollout's. One that would not select the pods of the
 * Rollout's template goes to `onFault`, if given, since it may still select the stable's.
 */
export function serviceSelector(
  snapshot: Pick<Snapshot, 'get'>,
  rollout: Rollout,
  backend: BackendName,
  name: string,
  onFault?: (fault: UnusableObject) => void,
  hashLabel = hashLabelOf(rollout),
): Selector {
  const ref = serviceRef(rollout, name);
  const unusable = (complaint: string): UnusableObject => new UnusableObject(ref, `${describeRef(ref)} ${complaint}`);
  const service = snapshot.get(ref) as Service | undefined;
  if (!service) throw unusable('does not exist; create it, or correct its name');
  const claim = rival(snapshot, service, rollout);
  if (claim) throw unusable(claim);
  const stray = mismatch(service, rollout, hashLabel);
  if (stray && !onFault) throw unusable(stray);
  if (stray) onFault?.(unusable(stray));
  const { [hashLabel]: selected, ...labels } = service.spec?.selector ?? {};
  return {
    ref,
    object: service,
    hashes: { [backend]: selected || null },
    labels: { [backend]: labels },
    withHash: (_backend, hash) =>
      applyPatch(service, {
        metadata: { annotations: { [MANAGED_BY]: rollout.metadata.name } },
        spec: { selector: { [hashLabel]: hash } },
      }) as Service,
  };
}

function mismatch(service: Service, rollout: Rollout, hashLabel: string): string | undefined {
  const labels = rollout.spec.template?.metadata?.labels ?? {};
  const stray = Object.entries(service.spec?.selector ?? {}).find(
    ([key, value]) => key !== hashLabel && labels[key] !== value,
  );
  return (
    stray &&
    `selects ${stray.join('=')}, which the pods lack; add that label to spec.template, or remove it from the Service`
  );
}

/** Two Rollouts would re-point one Service for ever. A claim counts only while its Rollout still names the Service. */
function rival(snapshot: Pick<Snapshot, 'get'>, service: Service, { metadata }: Rollout): string | undefined {
  const name = service.metadata.annotations?.[MANAGED_BY];
  if (!name || name === metadata.name) return undefined;
  const other = snapshot.get({ kind: ROLLOUT, namespace: metadata.namespace ?? '', name }) as Rollout | undefined;
  const claimed = other && namesService(other, service.metadata.name);
  return claimed ? `is managed by Rollout ${JSON.stringify(name)}; give each Rollout Services of its own` : undefined;
}
