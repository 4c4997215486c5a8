// A Rollout that is restored from a backup, or created again over its old ReplicaSets, has no status. That must not read as a
// first deploy, which would make the stable of whatever template it has, however that template had fared.

import { isInPlace } from '../../api/in-place/rollout.ts';
import { SERVICE } from '../../api/kinds.ts';
import type { Service } from '../../api/objects.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { timestamp, timestampInSeconds } from '../../api/time.ts';
import { areRunByKubernetes, labelledStable } from '../../workloads/deployment/index.ts';
import type { Revision } from '../../workloads/workload.ts';
import { type StableSide, serviceRef, servicesOf } from '../model/routing.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { existingRevisions, newestOf, stableOnRecord } from './revisions.ts';
import { routingRecordOf } from './routing-record.ts';
import { findTemplate } from './template-revision.ts';

export interface Recovery {
  /** With the roles in its status. */
  rollout: Rollout;
  /** What the stable was told by, as the end of a sentence. */
  evidence: string;
}

/** Undefined if the status has the roles, or there is no revision to have one. */
export function recover(snapshot: Snapshot, rollout: Rollout): Recovery | undefined {
  const inPlace = isInPlace(rollout);
  if (rollout.status?.stableRS && !inPlace) return undefined;
  const revisions = existingRevisions(snapshot);
  const newest = newestOf(revisions);
  const isAdoption = inPlace && areRunByKubernetes(revisions);
  if (!newest || (rollout.status?.stableRS && !isAdoption)) return undefined;
  const [stableRS, evidence] =
    (isAdoption ? undefined : recordedStable(revisions, newest)) ??
    (inPlace ? deploymentsStable(revisions, newest) : likelyStable(snapshot, rollout, revisions, newest));
  const wasAborted = stableRS !== newest.hash && newest.outcome === 'Aborted';
  const { abort, serin } = rollout.status ?? {};
  const status: RolloutStatus = {
    stableRS,
    currentPodHash: newest.hash,
    // An abort that a person has just sent is not on record, so it goes for whatever template the Rollout has.
    abort: abort || wasAborted || undefined,
    abortedAt: wasAborted && !abort ? timestamp(snapshot.now) : undefined,
    canary: { stablePingPong: stableSideOf(snapshot, rollout, stableRS) },
    duration: stableRS === newest.hash ? undefined : { rolloutStartedAt: timestampInSeconds(snapshot.now) },
    // There is no telling, and a stable that counts as shrunk takes only the traffic that it has pods for.
    serin: { journal: serin?.journal, strategy: serin?.strategy, policy: serin?.policy, stableShrunk: true },
  };
  return { rollout: { ...rollout, status }, evidence };
}

type Finding = [hash: string, evidence: string];

function recordedStable(revisions: Revision[], newest: Revision): Finding | undefined {
  const labelled = labelledStable(revisions);
  const hash = labelled?.hash ?? stableOnRecord(revisions);
  const { ref } = labelled ?? newest;
  return hash === undefined ? undefined : [hash, `as ${ref.kind.kind} ${ref.name} records`];
}

/** An update that Kubernetes has left half done runs its steps. With no pods at all, it has finished with every revision. */
function deploymentsStable(revisions: Revision[], newest: Revision): Finding {
  const running = revisions.find(({ size }) => size > 0);
  return running ? [running.hash, 'since it is the oldest that has pods'] : [newest.hash, 'since it is the newest'];
}

function likelyStable(snapshot: Snapshot, rollout: Rollout, revisions: Revision[], newest: Revision): Finding {
  // With pingPong either Service may be the stable one.
  const name = rollout.spec.strategy?.canary?.pingPong ? undefined : servicesOf(rollout, 'ping').stable;
  const selected = selectedBy(snapshot, serviceNamed(snapshot, rollout, name));
  if (selected) return [selected, `since Service ${name} selects it`];
  const running = revisions.find(({ size }) => size > 0);
  if (running) return [running.hash, 'since it is the oldest that has pods'];
  const own = findTemplate(rollout, revisions, false);
  const other = revisions.findLast((revision) => revision !== own);
  return other
    ? [other.hash, "since nothing shows that the Rollout's template was promoted"]
    : [newest.hash, 'since there is no other'];
}

function stableSideOf(snapshot: Snapshot, rollout: Rollout, stableHash: string): StableSide | undefined {
  const pingPong = rollout.spec.strategy?.canary?.pingPong;
  if (!pingPong) return undefined;
  const [ping, pong] = [pingPong.pingService, pingPong.pongService].map((name) =>
    serviceNamed(snapshot, rollout, name),
  );
  const [atPing, atPong] = [ping, pong].map((service) => selectedBy(snapshot, service) === stableHash);
  if (atPing !== atPong) return atPing ? 'ping' : 'pong';
  return ping && routingRecordOf(ping)?.stableSide;
}

function serviceNamed(snapshot: Snapshot, rollout: Rollout, name: string | undefined): Service | undefined {
  return name && snapshot.canRead(SERVICE)
    ? (snapshot.get(serviceRef(rollout, name)) as Service | undefined)
    : undefined;
}

function selectedBy({ workload }: Snapshot, service: Service | undefined): string | undefined {
  return service?.spec?.selector?.[workload.hashLabel] || undefined;
}
