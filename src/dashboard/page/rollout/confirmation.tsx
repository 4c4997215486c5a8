// What a risky command will do, in the words of the Rollout as the visitor saw it.
import { type ReactNode, useState } from 'react';
import { describeApproval, describePolicy } from '../../../api/policy-words.ts';
import { counted } from '../../../api/words.ts';
import type { WayBack } from '../../../operate/way-back.ts';
import { unapprovedIn } from '../../../status/policy.ts';
import type { Command, Detail } from '../../protocol/messages.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Images } from '../parts/image.tsx';
import { ReasonField } from '../parts/reason.tsx';

export interface Order {
  command: Command;
  /** To roll back to. */
  revision: number | undefined;
  detail: Detail;
}

export const LABELS: Record<Command, string> = {
  promote: 'Promote',
  promoteFull: 'Promote fully',
  approve: 'Approve',
  override: 'Override',
  pause: 'Pause',
  resume: 'Resume',
  abort: 'Abort',
  retry: 'Retry',
  restart: 'Restart',
  undo: 'Roll back',
  undoFull: 'Roll back now',
  setImage: 'Set image',
};

const CONFIG_RETURNS =
  "Its pods get that revision's copies of the ConfigMaps and Secrets, in place of what is applied, until the template or the configuration next changes.";

const WAYS: Record<WayBack, string> = {
  stable: 'That is the stable revision, so it returns at once, without the steps.',
  direct: 'It goes back at once, without the steps.',
  steps: 'It goes through the steps, as any update does.',
  aborted: 'The update to it stays aborted until it is retried.',
};

/** Not so a promotion that the Rollout is waiting for, unless all traffic follows from it. */
export function needsConfirming({ command, detail: { view, why } }: Order): boolean {
  if (command !== 'promote') return !['pause', 'resume'].includes(command);
  return why.state !== 'paused' || why.until !== undefined || !isHeldLater(view);
}

function isHeldLater({ strategy, steps }: Detail['view']): boolean {
  const holds = ['pause', 'analysis', 'experiment'];
  return strategy === 'canary' && steps.some(({ type, state }) => state === 'pending' && holds.includes(type));
}

interface ConfirmationProps {
  order: Order;
  isDemo: boolean;
  send(body: object): Promise<void>;
  onLateFailure(error: Error): void;
  onClose(): void;
}

export function Confirmation({ order, isDemo, send, onLateFailure, onClose }: ConfirmationProps): ReactNode {
  const { command, revision, detail } = order;
  const { name, place, onAbort } = detail.view;
  const isDowngrade = command === 'undo' && onAbort === 'Hold';
  return (
    <Dialog
      title={`${LABELS[command]}: ${name}`}
      verb={LABELS[command]}
      danger={['abort', 'promoteFull', 'undoFull', 'override'].includes(command) || isDowngrade}
      onConfirm={(fields) => send({ place, revision, ...Object.fromEntries(fields) })}
      onLateFailure={onLateFailure}
      onClose={onClose}
    >
      <p>{consequenceOf(order)}</p>
      {holdsAheadOf(order).map((hold) => (
        <p key={hold} className="caution waiting">
          {hold}
        </p>
      ))}
      {['promote', 'promoteFull'].includes(command) && <StillNeeded view={detail.view} />}
      {detail.view.policy?.firstDeploy && ['approve', 'override'].includes(command) && (
        <p>A first revision runs no steps, and takes all the traffic at once.</p>
      )}
      {command === 'override' && <ReasonField />}
      {command === 'setImage' && <ImageFields containers={detail.containers} />}
      {command === 'setImage' && isDemo && (
        <p className="muted small">In the demo, only the application's own versions, such as 9.1.0, can be pulled.</p>
      )}
    </Dialog>
  );
}

function wayBackOf({ revision, detail: { history, waysBack } }: Order): WayBack | undefined {
  return waysBack[history.find(({ number }) => number === revision)?.hash ?? ''];
}

/** Only a command that begins an update meets them, and nothing holds a return to the stable revision. */
function holdsAheadOf(order: Order): string[] {
  const begins = ['retry', 'undo', 'undoFull', 'setImage'].includes(order.command) && wayBackOf(order) !== 'stable';
  return begins ? order.detail.holdsAhead : [];
}

function consequenceOf(order: Order): ReactNode {
  const { command, revision } = order;
  const { view, why, history, grants } = order.detail;
  const way = wayBackOf(order);
  const stable = history.find(({ roles }) => roles.includes('stable'));
  const overwritten = `If a tool such as Argo CD syncs this ${view.workload?.kind ?? 'Rollout'} from Git, it may put its own version back.`;
  const current = `Revision ${view.revision}`;
  switch (command) {
    case 'promote':
      return why.state === 'crashing' ? `${current} goes on in spite of its crashes so far.` : promotionOf(view);
    case 'promoteFull':
      return `${current} skips every remaining step and analysis, and ${view.onAbort ? 'replaces every pod' : 'takes all the traffic'}.`;
    case 'approve':
      return (
        <>
          You approve <Candidate view={view} />, under {grants.approve.map(describePolicy).join(' and ')}. It goes on
          record with your name, is for this attempt alone, and passes no pause, analysis or freeze.
        </>
      );
    case 'override':
      return (
        <>
          You let <Candidate view={view} />, past the freezes and approval of{' '}
          {grants.override.map(describePolicy).join(' and ')}. It goes on record with your name and reason, and passes
          no step.
        </>
      );
    case 'abort':
      if (why.state === 'settling')
        return `The revision that is about to start gets no pods or traffic${view.updating ? ', and all traffic returns to the stable one' : ''}.`;
      if (!view.updating) return 'No update has started yet. If the template is a new one, it gets no pods or traffic.';
      if (view.onAbort) return abortInPlace(view, stable?.number);
      return `All traffic returns to ${stable ? `revision ${stable.number}` : 'the stable revision'}. ${current} is scaled down, and can be retried.`;
    case 'retry':
      if (why.state === 'settling')
        return 'The abort is withdrawn, and the revision that is about to start runs its steps.';
      if (!view.updating) return 'The abort is withdrawn, and the template starts once the spec is valid.';
      return `${current} was aborted. It starts again from the first step, and gets ${view.onAbort ? 'pods' : 'traffic'} again.`;
    case 'restart':
      return `Its ${counted(view.replicas.current, 'pod')} will be replaced by new ones of the same revision${view.onAbort && view.updating && (!view.aborted || view.onAbort === 'Hold') ? ', once the update has ended' : ''}.`;
    case 'undo':
    case 'undoFull':
      return (
        <>
          The template becomes that of revision {revision}, with{' '}
          <Images images={history.find(({ number }) => number === revision)?.images ?? []} />.{' '}
          {history.find(({ number }) => number === revision)?.copies && `${CONFIG_RETURNS} `}
          {view.onAbort === 'Hold' && 'Pods that run a later revision are downgraded, although onAbort is Hold. '}
          {command === 'undoFull' ? 'It skips every step and analysis. ' : way && `${WAYS[way]} `}
          {overwritten}
        </>
      );
    default:
      return `A new image starts an update. ${overwritten}`;
  }
}

function Candidate({ view }: Pick<Detail, 'view'>): ReactNode {
  return (
    <>
      {view.policy?.firstDeploy ? 'the first revision' : `revision ${view.revision}`}, with{' '}
      <Images images={view.images} />
    </>
  );
}

/** No promote passes an approval, so the update may not go as far as the words above it say. */
function StillNeeded({ view }: Pick<Detail, 'view'>): ReactNode {
  return unapprovedIn(view.policy ?? {}).map(({ name, approval }) => (
    <p key={name}>It will still need {approval && describeApproval(name, approval)}.</p>
  ));
}

function abortInPlace({ onAbort, revision, workload }: Detail['view'], stable: number | undefined): string {
  if (onAbort === 'Hold')
    return `The update stops. Since onAbort is Hold, the pods of revision ${revision} stay as they are.`;
  const template = workload?.kind === 'DaemonSet' ? ' The DaemonSet gets that template back.' : '';
  return `The updated pods are replaced by ones of ${stable ? `revision ${stable}` : 'the stable revision'}.${template} Revision ${revision} can be retried.`;
}

function promotionOf(view: Detail['view']): string {
  const { steps, revision } = view;
  const index = steps.findIndex(({ state }) => state === 'current');
  const [step, next] = [steps[index], steps[index + 1]];
  const skipped = step && (step.type !== 'pause' || step.endsAt) ? `“${step.label}” is cut short. ` : '';
  const then =
    next && isHeldLater(view)
      ? `goes on to “${next.label}”`
      : `goes on to ${view.onAbort ? 'replace every pod' : 'take all the traffic'}`;
  return `${skipped}Revision ${revision} ${then}.`;
}

function ImageFields({ containers }: Pick<Detail, 'containers'>): ReactNode {
  const [chosen, setChosen] = useState(0);
  return (
    <>
      <label className="field">
        Container
        <select name="container" onChange={({ target }) => setChosen(target.selectedIndex)}>
          {containers.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <label className="field">
        Image
        <input
          key={chosen}
          name="image"
          defaultValue={containers[chosen]?.image}
          required
          autoCapitalize="off"
          spellCheck={false}
        />
      </label>
    </>
  );
}
