// The approvals and overrides that people have given, read from their own writes and not from Serin's list of them.
import { isDeepStrictEqual } from 'node:util';
import { backFrom, type Version } from '../history.ts';
import { blueGreenOf, canaryOf, type Request, type Rollout, type Status } from '../manifest.ts';

/** A time in which the API server does not verify names. */
export interface Gap {
  from: number;
  until: number;
}

export interface Grant extends Request {
  /** The write that gave it. */
  given: Version<Rollout>;
  /** When Serin took it off the requests. */
  takenAt: number | undefined;
}

/** Those that nothing has ended, up to this version, and that are for the revision that it names. */
export function grantsAt(rollout: Version<Rollout>): Grant[] {
  let grants: Grant[] = [];
  let last: Rollout | undefined;
  /** The revision that each candidate stood for when the status first had it. */
  const revisions = new Map<string | undefined, string | undefined>();
  for (const version of [...backFrom(rollout)].reverse()) {
    const { object, previous, bySerin, at } = version;
    const [was, is] = [previous?.object?.status, object?.status];
    const added = requestsIn(is).slice(requestsIn(was).length);
    if (!bySerin) grants.push(...added.map((request) => ({ ...request, given: version, takenAt: undefined })));
    if (!object || !is?.serin) [grants, last] = [[], undefined];
    if (!object || !is?.serin || !bySerin) continue;

    const { candidate, firstDeploy } = is.serin.policy ?? {};
    if (!revisions.get(candidate)) revisions.set(candidate, firstDeploy ? undefined : is.currentPodHash);
    for (const grant of grants) if (!requestsIn(is).some(({ user }) => user === grant.user)) grant.takenAt ??= at;
    if (is === was || !version.records) continue;
    const endsApprovals = is.abortedAt !== undefined || (last !== undefined && hasOtherSteps(last, object));
    const isAnother = last?.status?.currentPodHash !== undefined && last.status.currentPodHash !== is.currentPodHash;
    if (isAnother || is.serin.policy?.unverified) grants = grants.filter(({ takenAt }) => (takenAt ?? at) >= at);
    if (endsApprovals) grants = grants.filter(({ command }) => command !== 'approve');
    last = object;
  }
  const { currentPodHash, serin } = rollout.object?.status ?? {};
  return grants.filter(({ candidate }) =>
    revisions.get(candidate) && !serin?.policy?.firstDeploy
      ? revisions.get(candidate) === currentPodHash
      : revisions.has(candidate) && (serin?.policy?.candidate ?? candidate) === candidate,
  );
}

export function requestsIn(status: Status | undefined): Request[] {
  return status?.serin?.requests ?? [];
}

/** Blue-green has no steps of its own, and a full promotion or a first deploy runs none. */
function hasOtherSteps(earlier: Rollout, later: Rollout): boolean {
  const stepsOf = (rollout: Rollout): object[] => (blueGreenOf(rollout) ? [] : (canaryOf(rollout).steps ?? []));
  const runsSteps = earlier.status?.stableRS !== undefined && !later.status?.serin?.policy?.firstDeploy;
  return runsSteps && !isDeepStrictEqual(stepsOf(earlier), stepsOf(later));
}

/** Whether names went unverified for all the time in which Serin could have asked about this request. */
export function isUnverified(gaps: readonly Gap[], givenAt: number, takenAt: number): boolean {
  return gaps.some(({ from, until }) => from <= givenAt && takenAt < until);
}
