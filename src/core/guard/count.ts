// Counts each crash once, and weighs it as evidence that the release is the cause.

import type { GuardRecord } from '../../api/schema/guard.ts';
import { timestamp } from '../../api/time.ts';
import type { Exit, PodHealth } from '../model/guard.ts';
import { LONGEST_RUN_IN_A_LOOP_MS, recoversAt } from './health.ts';

/** One revision's pods that have served. */
export interface Side {
  pods: number;
  ready: number;
  /** Those that have had an exit, which are few among thousands. */
  exited: PodHealth[];
}

export type Sides = Record<'candidate' | 'stable', Side>;

export function sideOf(pods: readonly PodHealth[]): Side {
  const side: Side = { pods: 0, ready: 0, exited: [] };
  for (const pod of pods) {
    if (!pod.hasServed) continue;
    side.pods++;
    if (pod.isReady) side.ready++;
    if (pod.lastExit) side.exited.push(pod);
  }
  return side;
}

/** The evidence sets "the candidate's pods crash this many times as often as the stable's" against "they crash alike". */
const RATIO = 10;
/** While both sides crash alike, the evidence gets this far in about one update of 200 at most, however long that lasts. */
export const CLEAR_EVIDENCE = Math.log(200);
/** Without a floor, a day of crashing alike would hide a crash loop that began on the next. */
const LEAST_EVIDENCE = -12;
/** For a pod that restarts once an hour, a run of under two minutes is about as rare as two of under ten. So those count half. */
const SHORT_RUN_MS = 120_000;

export function emptyRecord(podHash: string): GuardRecord {
  return { podHash, crashes: 0, stableCrashes: 0, inARow: 0, evidence: 0, stableShare: 0 };
}

interface News {
  pod: PodHealth;
  exit: Exit;
  restarts: number;
}

/** The record with the restarts that it lacks. It is the same object if there are none. */
export function withNewCrashes(
  record: GuardRecord,
  sides: Sides,
  since: number,
  now: number,
  upMs: number,
): GuardRecord {
  const newsOf = ({ exited }: Side): News[] => exited.flatMap((pod) => unrecorded(pod, record, since));
  const [candidateNews, stableNews] = [newsOf(sides.candidate), newsOf(sides.stable)];
  if (candidateNews.length + stableNews.length === 0) return record;

  const isCrash = ({ exit }: News): boolean => !exit.isLost;
  const [own, stable] = [candidateNews.filter(isCrash), stableNews.filter(isCrash)];
  const total = (news: News[]): number => news.reduce((sum, { restarts }) => sum + restarts, 0);
  const last = own.toSorted((a, b) => a.exit.end.at - b.exit.end.at).at(-1)?.exit;
  const isStreak = stable.length === 0 && own.every(({ exit }) => exit.ranMs < LONGEST_RUN_IN_A_LOOP_MS);
  const short = own.filter(({ exit }) => exit.ranMs < SHORT_RUN_MS);
  const recovering = sides.stable.exited.filter((pod) => recoversAt(pod, upMs) > now).length;
  return {
    ...record,
    crashes: record.crashes + total(own),
    stableCrashes: record.stableCrashes + total(stable),
    inARow: isStreak ? record.inARow + (total(own) + total(short)) / 2 : 0,
    evidence: rounded(Math.max(LEAST_EVIDENCE, record.evidence + weightOf(sides, own, stable))),
    stableShare: Math.max(record.stableShare, stable.length && rounded(recovering / sides.stable.pods)),
    restarts: restartsToRecord(record, sides, [...candidateNews, ...stableNews]),
    last: last ? { container: last.container, reason: last.reason, at: timestamp(last.end.at) } : record.last,
  };
}

/**
 * For a pod that is not on record, only the last restart is known to have come during the update. So what it went through while
 * no controller ran counts as one crash. That is so on both sides, or an outage that took the controller too would blame one.
 */
function unrecorded(pod: PodHealth, { restarts: recorded }: GuardRecord, since: number): News[] {
  const { id, restarts, baseline, lastExit: exit } = pod;
  const known = recorded?.[id];
  if (!exit || restarts <= (known ?? baseline)) return [];
  if (known !== undefined) return [{ pod, exit, restarts: restarts - known }];
  // An exit that has yet to be restarted does not date the restart before it, and is counted when its own comes.
  return exit.end.at >= since && !exit.isPending ? [{ pod, exit, restarts: 1 }] : [];
}

/**
 * If both sides crash alike, a crash falls on the candidate with the chance of its share of the pods at that moment. With 1 pod
 * beside 3, each of its crashes makes the ratio 3.1 times larger, and each of the stable's 3.25 times smaller. A stable pod that
 * is down cannot crash, so it is left out. With no stable pod up, a crash says nothing.
 */
function weightOf({ candidate, stable }: Sides, own: News[], others: News[]): number {
  if (candidate.pods === 0) return 0;
  const atRisk = stable.ready + others.filter(({ pod }) => !pod.isReady).length;
  const share = candidate.pods / (candidate.pods + atRisk);
  return own.length * Math.log(RATIO) - (own.length + others.length) * Math.log(RATIO * share + 1 - share);
}

/** Pods that have gone are dropped, so the record is never larger than the Rollout. */
function restartsToRecord(record: GuardRecord, { candidate, stable }: Sides, news: News[]): Record<string, number> {
  const kept = [...candidate.exited, ...stable.exited].flatMap(({ id }) => {
    const restarts = record.restarts?.[id];
    return restarts === undefined ? [] : [[id, restarts]];
  });
  return Object.fromEntries([...kept, ...news.map(({ pod }) => [pod.id, pod.restarts])]);
}

function rounded(value: number): number {
  return Math.round(value * 10_000) / 10_000 || 0;
}
