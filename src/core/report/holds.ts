// The words for each hold.

import { describeRef } from '../../api/kinds.ts';
import { duration } from '../../api/words.ts';
import { describeCheck } from '../checks/checks.ts';
import { whyUnwatched } from '../checks/progress.ts';
import { inconclusiveReason } from '../checks/roles.ts';
import { describeCrashes } from '../guard/words.ts';
import { GUARD_PAUSE, guardSettingsOf } from '../model/guard.ts';
import type { Hold } from '../model/holds.ts';
import type { ObservedState } from '../model/state.ts';
import { pauseReason } from '../model/strategy.ts';
import { awaitedConfig } from './config.ts';
import { describePolicyHold } from './policies.ts';

/** For a hold that stops the progress deadline, `summary` is the Paused Rollout's message, which scripts match. */
export function describeHold(hold: Hold, state: ObservedState): { summary: string; detail: string } {
  switch (hold.reason) {
    case 'paused':
      return { summary: 'manually paused', detail: 'until spec.paused is cleared' };
    case 'pause-step':
      return { summary: pauseReason(state.rollout), detail: describePause(state) };
    case 'inconclusive':
      return {
        summary: inconclusiveReason(hold.check.request.role),
        detail: `until it is promoted or aborted, since ${describeCheck(hold.check)}`,
      };
    case 'guard-pause':
      return {
        summary: GUARD_PAUSE,
        detail: `until it is promoted or aborted, since ${describeCrashes(state.guard, state.current)}`,
      };
    case 'crashed':
      return waitingFor(
        `the pods that crashed to stay ready for ${duration((guardSettingsOf(state.rollout)?.upMs ?? 0) / 1000)}`,
      );
    case 'pods-unread':
      return waitingFor(`the crash guard to see its pods${hold.cause ? `: ${hold.cause}` : ''}`);
    case 'unwatched':
      return waitingFor(`${describeRef(hold.background.ref)}: ${hold.cause}`);
    case 'cut-off':
      return waitingFor('requests to reach the canary');
    case 'uncreated':
      return waitingFor(`${describeRef(state.current.ref)} to be created`);
    case 'config-settling':
      return waitingFor(awaitedTemplate(state));
    case 'copy-lost':
      return waitingFor('a copy of its configuration to be restored');
    case 'route-leaving':
      return waitingFor('the former routes to be out of use');
    case 'freeze':
    case 'approval':
    case 'policy-unusable':
      return describePolicyHold(hold);
    case 'invalid-spec':
    case 'invalid-check':
    case 'stable-lost':
      return waitingFor('a fault to be mended');
  }
}

/** What a template that is not at fault waits for before it starts. */
export function awaitedTemplate({ placement, config }: ObservedState): string {
  return placement ? 'Kubernetes to make a ControllerRevision of the new template' : awaitedConfig(config);
}

function waitingFor(what: string): { summary: string; detail: string } {
  return { summary: `waiting for ${what}`, detail: `while it waits for ${what}` };
}

function describePause({ update, checks, strategy: { steps, blueGreen } }: ObservedState): string {
  const unwatched = whyUnwatched(checks);
  const more = unwatched ? `, and until the background analysis begins: ${unwatched}` : '';
  const duration = steps[update.step]?.pause?.duration;
  const length =
    duration === undefined ? 'until it is promoted' : `for ${duration}${/^\d+$/.test(String(duration)) ? 's' : ''}`;
  return `${blueGreen ? 'in preview' : `at step ${update.step + 1} of ${steps.length}`} ${length}${more}`;
}
