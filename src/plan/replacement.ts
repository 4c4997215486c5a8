// What the plan of a StatefulSet or DaemonSet needs around it, whether that comes from files or from a cluster.
import { type DaemonSet, isDaemonSet, isStatefulSet, type PodOwner } from '../api/in-place/objects.ts';
import { NODE, POD_DISRUPTION_BUDGET } from '../api/kinds.ts';
import { limitsOf } from '../api/limits.ts';
import type { KubeObject, Pod } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import { counted, quoted } from '../api/words.ts';
import { nodeNameOf } from '../workloads/pod-owner/nodes.ts';
import { placementInStatefulSet } from '../workloads/pod-owner/stateful-set.ts';
import { ASSUMED_NODES, assumedNodes, noteOnAssumedNodes } from './assumed-nodes.ts';
import { type Budget, restsOnOthers, whyNoEviction, whyUnusable } from './budgets.ts';
import { isPod } from './copied-pods.ts';
import { nodesFor } from './nodes.ts';
import type { Replacing, WhatIf } from './report.ts';
import { type Entry, releasedIn, runningIn, type World } from './world.ts';

/** Each pod is played by itself, and the controller looks at all of them after each change to one. */
export const MOST_REPLACED_PODS = 200;

/** What is known of the cluster around the workload. */
export interface Site {
  from: 'files' | 'cluster';
  nodes: KubeObject[];
  budgets: Budget[];
}

export interface Asked {
  /** Whether a number or a range of replicas is asked for. */
  isSized: boolean;
  /** The most of those. */
  mostReplicas: number;
  nodes: number | undefined;
  whatIf: WhatIf | undefined;
}

export interface Replacement {
  world: World;
  workload: Replacing;
  notes: string[];
}

/** The world with the nodes and the budgets, or why it cannot be planned. It must have a StatefulSet or DaemonSet. */
export function withSite(given: World, site: Site, asked: Asked): Replacement | { refusal: string } {
  const owner = releasedIn(given)?.object as PodOwner;
  const refusal = isStatefulSet(owner) ? refusalOfStatefulSet(owner, asked) : refusalOfFlags(owner, asked);
  if (refusal) return { refusal };
  const placed = isDaemonSet(owner) ? onNodes(given, owner, site, asked.nodes) : inOrdinals(given, owner);
  const isGuess = placed.from === 'assumed' && asked.nodes === undefined;
  const doubts = new Map(site.budgets.map((budget) => [budget, whyLeftOut(budget, owner, isGuess)]));
  const kept = site.budgets.filter((budget) => !doubts.get(budget));
  const budgets = kept.map(({ object }) => ({ kind: POD_DISRUPTION_BUDGET, object }));
  const world = { ...given, others: [...placed.others, ...budgets] };
  const { replicas = 0, strategy, workloadRef } = runningIn(world).spec;
  const unfit = isDaemonSet(owner) && refusalOfNodes(owner, replicas, placed.note);
  if (unfit) return { refusal: unfit };
  const workload: Replacing = {
    kind: owner.kind,
    name: owner.metadata.name,
    maxUnavailable: limitsOf(strategy?.canary ?? {}, replicas).maxUnavailable,
    onAbort: workloadRef?.onAbort ?? 'Restore',
    budgets: kept.map(({ object }) => object.metadata.name),
    ...(placed.from && { nodes: placed.from }),
  };
  const notes = site.budgets.map((budget) => noteOnBudget(budget, owner, replicas, doubts.get(budget)));
  return { world, workload, notes: placed.note ? [placed.note, ...notes] : notes };
}

interface Placed {
  others: Entry[];
  from?: Replacing['nodes'];
  note?: string | undefined;
}

/** The pods that a scale-down removes are gone at once, so that a large StatefulSet can be planned at a smaller size. */
function inOrdinals({ others }: World, owner: PodOwner): Placed {
  const gone = new Set<KubeObject>(placementInStatefulSet(owner, podsAmong(others)).unwanted);
  return { others: others.filter(({ object }) => !gone.has(object)) };
}

function onNodes({ rollout, others }: World, owner: DaemonSet, site: Site, count: number | undefined): Placed {
  const isAssumed = count !== undefined || (site.from === 'files' && site.nodes.length === 0);
  const candidates = isAssumed ? assumedNodes(rollout, owner.spec.template, count ?? ASSUMED_NODES) : site.nodes;
  const pods = isAssumed ? [] : podsAmong(others);
  const { nodes, note } = nodesFor(owner, candidates, pods);
  const names = new Set(isAssumed ? [] : nodes.map(({ metadata }) => metadata.name));
  const staying = others.filter((entry) => !isPod(entry) || names.has(nodeNameOf(entry.object as Pod)));
  return {
    others: [...staying, ...nodes.map((object) => ({ kind: NODE, object }))],
    from: isAssumed ? 'assumed' : site.from,
    note: isAssumed && nodes.length > 0 ? noteOnAssumedNodes(rollout, nodes) : note,
  };
}

function podsAmong(entries: readonly Entry[]): Pod[] {
  return entries.filter(isPod).map(({ object }) => object as Pod);
}

function refusalOfStatefulSet(owner: PodOwner, { mostReplicas, whatIf }: Asked): string | undefined {
  const pods = Math.max(mostReplicas, whatIf?.type === 'scale' ? whatIf.replicas : 0);
  return tooMany(
    owner,
    pods,
    pods > mostReplicas
      ? `give --scale-at ${MOST_REPLACED_PODS} or fewer`
      : `pass --replicas ${MOST_REPLACED_PODS} or fewer`,
  );
}

/** With `--nodes` beside it, `--replicas` is for the other Rollouts in the files. */
function refusalOfFlags(owner: PodOwner, { isSized, nodes, whatIf }: Asked): string | undefined {
  const cause = `${describe(owner)} has no replicas, since it runs one pod on each node`;
  if (whatIf?.type === 'scale') return `${cause}; leave out --scale-at, and plan at each size with --nodes`;
  if (isSized && nodes === undefined) return `${cause}; pass --nodes in place of --replicas`;
  return tooMany(owner, nodes ?? 0, `pass --nodes ${MOST_REPLACED_PODS} or fewer`);
}

function refusalOfNodes(owner: PodOwner, pods: number, note = 'There is no node.'): string | undefined {
  if (pods === 0) return `${describe(owner)} would run no pod. ${note} Check its template, or pass --nodes`;
  return tooMany(owner, pods, `pass --nodes ${MOST_REPLACED_PODS} or fewer`);
}

function tooMany(owner: PodOwner, pods: number, fix: string): string | undefined {
  if (pods <= MOST_REPLACED_PODS) return undefined;
  return `${describe(owner)} would have ${counted(pods, 'pod')}, and a plan replaces each in turn, so it takes ${MOST_REPLACED_PODS} at most; ${fix}`;
}

/** Neither pods that the plan lacks nor a guess at the number of nodes must be what stalls an update. */
function whyLeftOut(budget: Budget, owner: PodOwner, isGuess: boolean): string | undefined {
  if (restsOnOthers(budget, owner)) return "also counts another workload's pods";
  const needsMore = isGuess && !whyUnusable(budget, owner) && whyNoEviction(budget, owner, ASSUMED_NODES);
  return needsMore ? `needs more than ${ASSUMED_NODES} nodes` : undefined;
}

function noteOnBudget(budget: Budget, owner: PodOwner, replicas: number, doubt: string | undefined): string {
  const name = `PodDisruptionBudget ${quoted(budget.object.metadata.name)}`;
  if (doubt) return `${name} ${doubt}, so it is assumed to allow each eviction.`;
  const blocks = whyUnusable(budget, owner) ?? whyNoEviction(budget, owner, replicas);
  return blocks ? `In ${name}, ${describeProblem(blocks)}.` : `Evictions keep to ${name}.`;
}

function describe({ kind, metadata }: PodOwner): string {
  return `${kind} ${quoted(metadata.name)}`;
}
