// Kubernetes' DaemonSet controller.

import type { ControllerRevision, DaemonSet, Node } from '../../api/in-place/objects.ts';
import { NODE, POD } from '../../api/kinds.ts';
import { isLive, type Pod } from '../../api/objects.ts';
import { mayRun, mayStart, nodeNameOf } from '../../workloads/pod-owner/nodes.ts';
import { hashOf } from '../../workloads/pod-owner/placement.ts';
import type { Sync } from './pod-owner-sync.ts';

/** A node, and the DaemonSet's pods on it, oldest first. */
interface Site {
  nodeName: string;
  isWanted: boolean;
  /** A taint with `NoSchedule` keeps new pods off, and leaves the others. */
  mayStay: boolean;
  pods: Pod[];
}

export function syncDaemonSet(sync: Sync<DaemonSet>): void {
  const revision = sync.recordTemplate();
  const sites = sitesOf(sync);
  try {
    managePods(sync, revision, sites);
    if (sync.owner.spec.updateStrategy?.type !== 'OnDelete')
      rollingUpdate(
        sync,
        revision,
        sites.filter(({ isWanted }) => isWanted),
      );
    sync.pruneHistory([revision]);
  } finally {
    saveStatus(sync, sync.hashOf(revision), sitesOf(sync));
  }
}

function sitesOf(sync: Sync<DaemonSet>): Site[] {
  const byNode = new Map<string, Pod[]>();
  for (const pod of sync.pods) byNode.set(nodeNameOf(pod), [...(byNode.get(nodeNameOf(pod)) ?? []), pod]);
  return sync.store.list<Node>(NODE).map((node) => ({
    nodeName: node.metadata.name,
    isWanted: mayStart(sync.owner.spec.template, node),
    mayStay: mayRun(sync.owner.spec.template, node),
    pods: byNode.get(node.metadata.name) ?? [],
  }));
}

function limitOf({ owner }: Sync<DaemonSet>, field: 'maxSurge' | 'maxUnavailable', nodes: number): number {
  const { type, rollingUpdate } = owner.spec.updateStrategy ?? {};
  const limit = type === 'OnDelete' ? 0 : (rollingUpdate?.[field] ?? 0);
  return typeof limit === 'number' ? limit : Math.ceil((nodes * Number.parseInt(limit, 10)) / 100);
}

function managePods(sync: Sync<DaemonSet>, revision: ControllerRevision, sites: readonly Site[]): void {
  const maySurge = limitOf(sync, 'maxSurge', sites.length) > 0;
  for (const { nodeName, isWanted, pods } of sites)
    if (isWanted && (maySurge ? pods.filter(isLive) : pods).length === 0) sync.createPod(revision, { nodeName });
  const unwanted = sites.flatMap(({ isWanted, mayStay, pods }) => {
    const live = pods.filter(isLive);
    const [older, newer] = live;
    if (!isWanted || !maySurge) return live.slice(mayStay ? 1 : 0);
    return older && newer && (sync.isAvailable(newer) || !sync.isReady(older)) ? [older] : [];
  });
  sync.delete(POD, unwanted);
}

function rollingUpdate(sync: Sync<DaemonSet>, revision: ControllerRevision, sites: readonly Site[]): void {
  const live = sites.map((site) => ({ ...site, pods: site.pods.filter(isLive) }));
  const old = live.filter(({ pods: [pod, other] }) => pod && !other && hashOf(pod) !== sync.hashOf(revision));
  const maxSurge = limitOf(sync, 'maxSurge', sites.length);
  if (maxSurge > 0) {
    const room = Math.max(0, maxSurge - live.filter(({ pods }) => pods.length > 1).length);
    for (const { nodeName } of old.slice(0, room)) sync.createPod(revision, { nodeName });
    return;
  }
  const isUp = ({ pods }: Site): boolean => pods.some((pod) => sync.isAvailable(pod));
  const room = Math.max(1, limitOf(sync, 'maxUnavailable', sites.length)) - live.filter((site) => !isUp(site)).length;
  const due = [...old.filter((site) => !isUp(site)), ...old.filter(isUp).slice(0, Math.max(0, room))];
  sync.delete(
    POD,
    due.flatMap(({ pods }) => pods),
  );
}

function saveStatus(sync: Sync<DaemonSet>, hash: string, sites: readonly Site[]): void {
  const wanted = sites.filter(({ isWanted }) => isWanted);
  const pods = wanted.flatMap((site) => site.pods.slice(0, 1));
  sync.saveStatus({
    desiredNumberScheduled: wanted.length,
    currentNumberScheduled: pods.length,
    numberMisscheduled: sites.filter((site) => !site.isWanted && site.pods.length > 0).length,
    numberReady: pods.filter((pod) => sync.isReady(pod)).length,
    numberAvailable: pods.filter((pod) => sync.isAvailable(pod)).length || undefined,
    updatedNumberScheduled: pods.filter((pod) => hashOf(pod) === hash).length || undefined,
  });
}
