// The verbs that answer a RolloutPolicy, and those that write one.

import { z } from 'zod';
import { durationMs } from '../../api/duration.ts';
import { type Ref, ROLLOUT } from '../../api/kinds.ts';
import { describePolicy } from '../../api/policy-words.ts';
import type { Rollout } from '../../api/rollout.ts';
import { timestampInSeconds } from '../../api/time.ts';
import { systemClock } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import * as approval from '../../operate/approval.ts';
import type { Result } from '../../operate/command.ts';
import * as freezing from '../../operate/freeze.ts';
import { confirmFreeze } from '../../operate/freeze-confirmation.ts';
import { commandsOf } from '../../operate/view/rollout.ts';
import { settleMsOf } from '../../status/config.ts';
import { CONTROLLER_NAMESPACE, policyRecordIn } from '../../status/policy.ts';
import { unseenTurn } from '../../status/update.ts';
import { type Act, forEach, placeNow, type Seen, tell, whenSeen } from './acting.ts';
import { mustBeNamespace, type Session } from './session.ts';

interface Scope {
  allNamespaces?: boolean;
  controllerNamespace?: string;
}

export function approve(session: Session, name: string, { place }: Seen): Promise<void> {
  return forEach(ROLLOUT, 'approved', granting(place, approval.approve))(session, [name]);
}

export function override(session: Session, name: string, { place, reason }: Seen & { reason: string }): Promise<void> {
  const act = granting(place, (cluster, ref, seen) => approval.override(cluster, ref, reason, seen));
  return forEach(ROLLOUT, 'overridden', act)(session, [name]);
}

/** It waits for the controller's answer, so that a script's next command does not find the hold that this one has ended. */
function granting(
  place: string | undefined,
  grant: (cluster: Cluster, ref: Ref, seen: string) => Promise<Result>,
): Act {
  return async (cluster, ref) => {
    const seen = place ?? (await placeNow(cluster, ref));
    await whenSeen(cluster, ref, unseenTurn, settleMsOf);
    const result = await grant(cluster, ref, seen);
    const sent = (result.object as Rollout).status?.serin?.requests?.at(-1);
    if (!result.changed || !sent) return result;
    const isSent = ({ command, user }: { command: string; user?: string | undefined }): boolean =>
      command === sent.command && user === sent.user;
    const answered = await whenSeen(cluster, ref, ({ status }) =>
      status?.serin?.requests?.some(isSent) ? 'the request' : undefined,
    );
    if (!answered) return { ...result, note: 'no controller has counted it yet; check that one is running' };
    const recorded = commandsOf(answered.subject).findLast(isSent);
    if (recorded?.ignored || policyRecordIn(answered.subject).unverified)
      throw new Error(
        `The controller did not count that for Rollout "${ref.name}", since the update or its policies have changed meanwhile. \`serin why\` says what it needs now.`,
      );
    return result;
  };
}

export async function freeze(
  session: Session,
  options: Scope & { reason: string; until?: string; overrideGroup?: string[] },
): Promise<void> {
  const { cluster } = session;
  const [scope, now] = [scopeOf(session, options), systemClock.now()];
  const until = options.until === undefined ? undefined : timeOf(options.until, now);
  const settings = { reason: options.reason, until, overrideGroups: options.overrideGroup };
  const result = await freezing.freeze(cluster, scope, settings, now);
  const doubt = await confirmFreeze(cluster, scope, systemClock);
  const note = [result.note, doubt].filter(Boolean).join('; ') || undefined;
  const end = until === undefined ? 'it is unfrozen' : timestampInSeconds(until);
  tell(session, { ...result, note }, subjectOf(scope), `frozen until ${end}`);
}

export async function unfreeze(session: Session, options: Scope): Promise<void> {
  const scope = scopeOf(session, options);
  await freezing.unfreeze(session.cluster, scope);
  const { kind, namespace, name } = freezing.freezeRef(scope);
  const data = { kind: kind.kind, name, namespace, changed: true };
  session.print(data, () => [`${subjectOf(scope)} unfrozen: ${describePolicy(`${namespace}/${name}`)} deleted`]);
}

function scopeOf({ cluster }: Session, { allNamespaces, controllerNamespace }: Scope): freezing.FreezeScope {
  if (allNamespaces)
    return { namespace: mustBeNamespace(controllerNamespace ?? CONTROLLER_NAMESPACE), everywhere: true };
  if (controllerNamespace !== undefined)
    throw new Error('--controller-namespace goes with -A. Add that, or name one namespace with -n.');
  return { namespace: cluster.namespace };
}

function subjectOf({ namespace, everywhere }: freezing.FreezeScope): string {
  return everywhere ? 'all namespaces' : `namespace '${namespace}'`;
}

/** A bare number could as well be meant as hours, and a time without a zone as any zone's. */
function timeOf(text: string, now: number): number {
  const ms = /[a-z]$/.test(text) ? durationMs(text) : undefined;
  if (ms !== undefined) return now + ms;
  if (z.iso.datetime({ offset: true }).safeParse(text.toUpperCase()).success) return Date.parse(text);
  throw new Error(
    `Nothing was frozen: --until is ${JSON.stringify(text)}. Use a duration such as 30m or 48h, or a time with its zone, such as 2030-12-20T08:00:00Z.`,
  );
}
