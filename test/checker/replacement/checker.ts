// The promises for a StatefulSet or DaemonSet in place. Like the checker beside it, this takes a stream of object changes and
// imports nothing from the code that it judges.
//
// It does not judge the pods that Kubernetes decides on, though at rest a StatefulSet under `Restore` must have no more
// than its step allows. Nor does it judge the crash guard or the progress deadline, whose code is the same as for any
// Rollout.
import { isDeepStrictEqual } from 'node:util';
import type { Breach, Change, Delivered, Violation } from '../change.ts';
import { History, keyOf, type Version as Linked, type View } from '../history.ts';
import type { Rollout } from '../manifest.ts';
import type { Moment } from '../policies/demands.ts';
import type { Gap } from '../policies/grants.ts';
import { POLICY_KIND } from '../policies/spec.ts';
import { budgetBreaches, labelBreaches, removalBreaches, workloadBreaches } from './pods.ts';
import { policyBreaches } from './policies.ts';
import { type Goal, goalOf, restGaps, retreatGaps } from './rest.ts';
import { isRunning, nodeOf, State } from './state.ts';
import { statusBreaches } from './steps.ts';

export interface Settings {
  /** That of the workload and its Rollout. */
  name: string;
  /** How far off the time of a change may be. */
  toleranceMs?: number;
  /** How long another's change may go unseen, where a change does not say what had been delivered. */
  staleMs?: number;
  /** When the API server has not verified names. */
  nameGaps?: readonly Gap[];
}

interface Version {
  object: any;
  at: number;
  version: number;
  bySerin: boolean;
}

const LONGEST_PASS_MS = 500;
const WORKLOADS = ['StatefulSet', 'DaemonSet'];
const WRITTEN = [...WORKLOADS, 'ControllerRevision', 'Pod', 'Rollout', 'AnalysisRun', 'Job', 'Event'];

export class ReplacementChecker {
  readonly violations: Violation[] = [];
  /** How many writes were right only for what their writer had been told. */
  excused = 0;
  readonly #settings: Settings;
  /** Every version of each object, oldest first, by kind and name. */
  #histories = new Map<string, readonly Version[]>();
  /** The Rollout and the policies once more, as the rules that both checkers share read them. */
  readonly #shared = new History();
  /** The nodes that have lost a pod. */
  readonly #emptied = new Set<string>();
  readonly #stables: string[] = [];
  readonly #ownStrategies: object[] = [];
  #version = 0;
  #clock = { aheadMs: 0, behindMs: 0 };

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Gives the violations that this change has added. */
  observe(change: Change): Violation[] {
    const { before, after, bySerin, at } = change as Change & { before: any; after: any };
    const { kind, metadata } = after ?? before;
    const breaches = bySerin && !change.isUnaware ? [...this.#judge(change), ...this.#judgeByPolicies(change)] : [];
    if (kind === 'Rollout' || kind === POLICY_KIND) this.#shared.add(this.#shared.versionOf(change));
    this.#version = after ? Number(metadata.resourceVersion) : (change.version ?? this.#version + 1);
    const key = `${kind}/${metadata.name}`;
    this.#histories.set(key, [
      ...(this.#histories.get(key) ?? []),
      { object: after, at, version: this.#version, bySerin },
    ]);
    if (kind === 'Pod' && !after) this.#emptied.add(nodeOf(before));
    // A node whose taint goes is as one that joins.
    if (kind === 'Node' && (!before || (before.spec?.taints && !after?.spec?.taints)))
      this.#emptied.delete(metadata.name);
    if (kind === 'Rollout' && after?.status?.stableRS) this.#stables.push(after.status.stableRS);
    if (
      WORKLOADS.includes(kind) &&
      after &&
      !bySerin &&
      !isDeepStrictEqual(after.spec.updateStrategy, before?.spec.updateStrategy)
    )
      this.#ownStrategies.push(after.spec.updateStrategy);
    return this.#note(breaches, at);
  }

  state(now: number): State {
    return this.#stateOf(
      this.#objects((versions) => versions.at(-1)),
      now,
    );
  }

  goal(now: number): Goal {
    return goalOf(this.state(now), this.#momentIn(this.#shared.latest, now));
  }

  /** What keeps the present state from being one of rest. */
  gaps(now: number): Breach[] {
    const state = this.state(now);
    return [...restGaps(state, this.#momentIn(this.#shared.latest, now), this.#ownStrategies)].map((detail) => ({
      promise: 8,
      rule: `not-${this.goal(now).replace(' ', '-')}`,
      detail,
    }));
  }

  expectRest(now: number): void {
    this.#note(this.gaps(now), now);
  }

  /** For a time at which only the candidate's pods are broken. */
  expectRetreat(now: number): void {
    const state = this.state(now);
    const gaps = this.goal(now) === 'aborted' ? [...retreatGaps(state)] : [];
    this.#note(
      gaps.map((detail) => ({ promise: 11, rule: 'retreat-blocked', detail })),
      now,
    );
  }

  clockJumpedAhead(ms: number): void {
    this.#clock.aheadMs += ms;
  }

  clockJumpedBack(ms: number): void {
    this.#clock.behindMs += ms;
  }

  /** The result goes back to this moment, as a restore of etcd does. The pods stay as they are then. */
  snapshot(): () => void {
    const histories = new Map(this.#histories);
    const rewind = this.#shared.snapshot();
    return () => {
      rewind();
      const pods = [...this.#histories].filter(([key]) => key.startsWith('Pod/'));
      const latest = pods.map(([key, versions]): [string, Version[]] => [
        key,
        [{ ...(versions.at(-1) as Version), version: 0 }],
      ]);
      this.#histories = new Map([...histories, ...latest]);
    };
  }

  /** A write is excused if it is right for something that its writer may have seen, by a clock that it may have had. */
  #judge(change: Change): Breach[] {
    const { before, after, at, sentAt = at } = change as Change & { before: any; after: any };
    const { kind } = after ?? before;
    if (!WRITTEN.includes(kind)) return [{ promise: 2, rule: 'foreign-write', detail: `Serin wrote a ${kind}` }];
    const latest = this.#objects((versions) => versions.at(-1));
    const isRemoval = kind === 'Pod' && isRunning(before) && !isRunning(after);
    const certain = isRemoval && !this.#settings.staleMs ? [...budgetBreaches(this.#stateOf(latest, at), before)] : [];
    const breaches = this.#breachesIn(latest, change, at);
    if (breaches.length === 0) return certain;
    const { toleranceMs = 0 } = this.#settings;
    const times = new Set([at + toleranceMs, sentAt - this.#clock.behindMs - toleranceMs, at - this.#clock.behindMs]);
    const isExcused = [
      latest,
      ...this.#withFormerRollout(latest, sentAt),
      ...this.#staleViews(change).filter((objects) => objects.some(({ kind }) => WORKLOADS.includes(kind))),
    ].some((objects) => [...times].some((now) => this.#breachesIn(objects, change, now).length === 0));
    if (isExcused) this.excused++;
    return isExcused ? certain : [...certain, ...breaches];
  }

  #judgeByPolicies(change: Change): Breach[] {
    const { before, after, at, delivered = [] } = change;
    const write = { ...this.#shared.versionOf(change) };
    if (write.kind !== 'Rollout') write.previous = { ...write, object: before };
    const breachesIn = (objects: any[], shared: View): Breach[] => {
      const view = write.kind === 'Rollout' ? new Map(shared).set(write.key, write) : shared;
      const moment = { ...this.#momentIn(view, at), write };
      const others = objects.filter(({ kind, metadata }) => keyOf(kind, metadata.name) !== write.key);
      const [was, is] = [before, after].map((each) => this.#stateOf(each ? [...others, each] : others, at));
      return before && moment.rollout?.object ? [...policyBreaches(was as State, is as State, moment)] : [];
    };
    const breaches = breachesIn(
      this.#objects((versions) => versions.at(-1)),
      this.#shared.latest,
    );
    if (breaches.length === 0) return [];
    const views = this.#staleViews(change);
    const isExcused = delivered.some(
      (each, index) => breachesIn(views[index] ?? [], this.#shared.asDelivered(each)).length === 0,
    );
    if (isExcused) this.excused++;
    return isExcused ? [] : breaches;
  }

  #momentIn(view: View, now: number): Moment {
    const { name, nameGaps } = this.#settings;
    const rollout = view.get(keyOf('Rollout', name)) as Linked<Rollout>;
    return { view, rollout, now, clockBehindMs: this.#clock.behindMs, nameGaps };
  }

  /** Each write names the version that it replaces, so its own object is as the writer saw it. */
  #breachesIn(objects: any[], { before, after }: { before?: any; after?: any }, now: number): Breach[] {
    const { kind, metadata } = after ?? before;
    const others = objects.filter((each) => each.kind !== kind || each.metadata.name !== metadata.name);
    const stateWith = (object: any): State => this.#stateOf(object ? [...others, object] : others, now);
    if (!before) return [];
    if (kind === 'Pod')
      return [
        ...(isRunning(before) && !isRunning(after)
          ? removalBreaches(stateWith(before), before)
          : after
            ? labelBreaches(stateWith(before), before, after)
            : []),
      ];
    if (!after) return [];
    if (WORKLOADS.includes(kind)) return [...workloadBreaches(stateWith(before), stateWith(after))];
    if (kind === 'ControllerRevision') return [...handBackBreaches(stateWith(before), before, after)];
    const memory = { stables: this.#stables, slackMs: this.#settings.toleranceMs ?? 0 };
    return kind === 'Rollout' && !isDeepStrictEqual(before.status, after.status)
      ? [...statusBreaches(stateWith(before), stateWith(after), memory)]
      : [];
  }

  /** A pass can outlive its Rollout by a moment, even though Serin has created the next one from the annotation meanwhile. */
  #withFormerRollout(objects: any[], sentAt: number): any[][] {
    const versions = this.#histories.get(`Rollout/${this.#settings.name}`) ?? [];
    const deletion = versions.findLastIndex(({ object, at }) => !object && sentAt - at < LONGEST_PASS_MS);
    const former = versions[deletion - 1]?.object;
    return former ? [[...objects.filter(({ kind }) => kind !== 'Rollout'), { ...former, isGone: true }]] : [];
  }

  /** Serin's own writes are never unknown to it. */
  #staleViews({ delivered, at }: Change): any[][] {
    const viewOf = (isKnown: (version: Version, key: string) => boolean): any[] =>
      this.#objects((versions, key) => versions.findLast((each) => each.bySerin || isKnown(each, key)));
    if (delivered) return delivered.map((each) => viewOf(({ version }, key) => version <= horizonOf(each, key)));
    const recent = [...this.#histories.values()]
      .flat()
      .filter((each) => !each.bySerin && at - each.at < (this.#settings.staleMs ?? 0));
    return recent.flatMap((unseen) => [
      viewOf(({ version }) => version < unseen.version),
      viewOf((each, key) => each.version < unseen.version || !this.#histories.get(key)?.includes(unseen)),
    ]);
  }

  #objects(choose: (versions: readonly Version[], key: string) => Version | undefined): any[] {
    return [...this.#histories].flatMap(([key, versions]) => choose(versions, key)?.object ?? []);
  }

  #stateOf(objects: any[], now: number): State {
    const hasPod = (node: string): boolean => objects.some((each) => each.kind === 'Pod' && nodeOf(each) === node);
    return new State(objects, this.#settings.name, now, (node) => hasPod(node) || this.#emptied.has(node));
  }

  #note(breaches: readonly Breach[], at: number): Violation[] {
    const added = breaches.map((breach) => ({ ...breach, at }));
    this.violations.push(...added);
    return added;
  }
}

function horizonOf(delivered: Delivered, key: string): number {
  const [kind] = key.split('/');
  return Math.max(...[key, kind, `${kind} in place`].map((each) => delivered[each as string] ?? 0));
}

/** The last record of the stable is what keeps a template that has not been promoted from being handed back. */
function* handBackBreaches(state: State, before: any, after: any): Iterable<Breach> {
  const isStable = ({ metadata }: any): boolean => metadata.labels['serin.dev/stable'] !== undefined;
  const isLast = isStable(before) && !isStable(after) && after.metadata.labels['serin.dev/revision'] === undefined;
  const isPromoted = isStable(state.revision(state.templateHash) ?? after);
  if (isLast && !isPromoted)
    yield { promise: 10, rule: 'handed-back-early', detail: 'Kubernetes gets a template that has not been promoted' };
}
