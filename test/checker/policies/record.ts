// The record of commands is bounded, only grows at its end, and gets each signed command once.
import { isDeepStrictEqual } from 'node:util';
import type { Breach } from '../change.ts';
import { backFrom, type Version } from '../history.ts';
import type { RecordedCommand, Request, Rollout } from '../manifest.ts';
import { type Gap, isUnverified, requestsIn } from './grants.ts';

const MOST_COMMANDS = 30;

/** For one of Serin's writes of the Rollout. */
export function* recordBreaches(version: Version<Rollout>, gaps: readonly Gap[] = []): Iterable<Breach> {
  const [was, is] = [version.previous?.object?.status, version.object?.status];
  if (!was || !is || was === is) return;
  const [earlier = [], later = []] = [was.serin?.commands, is.serin?.commands];
  if (later.length > MOST_COMMANDS)
    yield { promise: 13, rule: 'record-unbounded', detail: `the record has ${later.length} commands` };

  const waiting = [...requestsIn(is)];
  const taken = requestsIn(was).filter((request) => {
    const index = waiting.findIndex((each) => isDeepStrictEqual(each, request));
    return index < 0 || !waiting.splice(index, 1);
  });
  const givenAt = [...backFrom(version.previous)].find((each) => requestsIn(each.object?.status).length === 0)?.at ?? 0;
  const mayLackName = gaps.some(({ from, until }) => from <= version.at && until >= givenAt);
  const namesOf = ({ user }: Request): (string | undefined)[] =>
    isUnverified(gaps, givenAt, version.at) ? [undefined] : mayLackName ? [user, undefined] : [user];
  const fits = (added: RecordedCommand[]): boolean =>
    taken.every((each, index) => added[index]?.command === each.command && namesOf(each).includes(added[index].user)) &&
    added.slice(taken.length).every(({ command, user }) => !user && !taken.some((each) => each.command === command));
  // Entries can be alike, so a full record does not show how many of them are new.
  const isKept = [...later.keys(), later.length].some((kept) => {
    const isWhole = kept === earlier.length || (later.length >= MOST_COMMANDS && kept < earlier.length);
    return (
      isWhole &&
      isDeepStrictEqual(later.slice(0, kept), earlier.slice(earlier.length - kept)) &&
      fits(later.slice(kept))
    );
  });
  if (isKept) return;
  const list = (commands: (Request | RecordedCommand)[]): string =>
    `[${commands.map(({ command, user }) => `${command} by ${user}`).join(', ')}]`;
  const detail = `the requests ${list(taken)} took the record from ${list(earlier)} to ${list(later)}`;
  yield { promise: 13, rule: 'misrecorded', detail };
}
