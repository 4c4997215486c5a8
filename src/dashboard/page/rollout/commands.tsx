import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import {
  type Command,
  type Detail,
  type Grant,
  NEEDS_SIGN_IN,
  type Outcome,
  type Visit,
} from '../../protocol/messages.ts';
import { useNotes } from '../parts/note.tsx';
import { request, useAnswer } from '../state/server.ts';
import { Confirmation, LABELS, needsConfirming, type Order } from './confirmation.tsx';

interface Controls {
  detail: Detail;
  readOnly: boolean;
  /** Those that have been sent and not answered. */
  underWay: Command[];
  /** Why the command cannot be given now. */
  obstacle(command: Command): string | undefined;
  give(command: Command, revision?: number): void;
}

interface CommanderProps {
  path: string;
  detail: Detail;
  visit: Visit;
  connected: boolean;
  children: ReactNode;
}

const ControlsContext = createContext<Controls>(undefined as never);

/** A click this soon after the Rollout has moved was aimed at what was there before, such as the second of a double click. */
const GLANCE_MS = 1000;
/** Those that let an update go on, and may do so without a dialog. */
const ONWARD: Command[] = ['promote', 'resume'];

/** Carries out the commands of every button inside it, and asks first about those that are risky. */
export function Commander({ path, detail, visit, connected, children }: CommanderProps): ReactNode {
  const { place, phase } = detail.view;
  const allowed = useAnswer<{ allowed: Command[] }>(`${path}/commands`, `${connected} ${phase}`).answer?.allowed;
  const [asking, setAsking] = useState<Order>();
  const [underWay, setUnderWay] = useState<Command[]>([]);
  const { toast, say, tell, report } = useNotes();
  const isPaused = detail.view.actions.includes('resume');
  const [shown, setShown] = useState({ place, isPaused });
  useEffect(() => {
    const timer = setTimeout(() => setShown({ place, isPaused }), GLANCE_MS);
    return () => clearTimeout(timer);
  }, [place, isPaused]);

  async function send(command: Command, body: object): Promise<void> {
    setUnderWay((commands) => [...commands, command]);
    const forget = (): void => setUnderWay((commands) => commands.filter((each) => each !== command));
    tell(await request<Outcome>('POST', `${path}/commands/${command}`, body).finally(forget));
  }

  const controls: Controls = {
    detail,
    readOnly: visit.readOnly,
    underWay,
    obstacle(command) {
      if (!connected) return 'The page is not connected.';
      // An abort can always be sent again, and is never kept waiting by another command.
      if (underWay.includes(command) && command !== 'abort') return 'It has been sent, and has had no answer yet.';
      if (!hasEffect(command, detail)) return WHY_NOT[command] ?? 'It would change nothing now.';
      if (isGrant(command) && visit.user === null && !visit.demo) return NEEDS_SIGN_IN;
      if (allowed && !allowed.includes(command)) return 'Your Kubernetes roles do not allow this.';
      // Pause takes the place of Resume, and so can come under that button's second click.
      const isEarly = command === 'pause' ? shown.isPaused : shown.place !== place && ONWARD.includes(command);
      return isEarly ? 'It has only just moved on.' : undefined;
    },
    give(command, revision) {
      // The order keeps what was on the screen, whatever changes behind the dialog.
      const order = { command, revision, detail };
      const obstacle = controls.obstacle(command);
      if (obstacle) say(obstacle);
      else if (needsConfirming(order)) setAsking(order);
      else send(command, { place }).catch(report);
    },
  };
  return (
    <ControlsContext value={controls}>
      {children}
      {asking && (
        <Confirmation
          order={asking}
          isDemo={visit.demo}
          send={(body) => send(asking.command, body)}
          onLateFailure={report}
          onClose={() => setAsking(undefined)}
        />
      )}
      {toast}
    </ControlsContext>
  );
}

const WHY_NOT: Partial<Record<Command, string>> = {
  promote: 'There is no pause or step that a promote would pass.',
  promoteFull: 'There is no update that can skip its steps.',
  abort: 'No update is under way.',
  retry: 'No update has been aborted.',
  approve: 'No policy needs your approval.',
  override: 'No policy that you may override holds it.',
};

function hasEffect(command: Command, { view, containers, grants }: Detail): boolean {
  if (isGrant(command)) return grants[command].length > 0;
  if (command === 'setImage') return containers.length > 0;
  return command === 'undo' || command === 'undoFull' || view.actions.includes(command);
}

/** Each button keeps its place whatever the Rollout does, so that no other comes under a pointer that was aimed at it. */
export function CommandBar(): ReactNode {
  const { detail, readOnly } = use(ControlsContext);
  const { view, why, grants } = detail;
  const awaited = ['paused', 'held'].includes(why.state) && !why.until ? why.advice[0]?.action : undefined;
  const primary = why.state === 'approval-required' ? 'approve' : awaited;
  const commands: Command[] = [
    'promote',
    view.actions.includes('resume') ? 'resume' : 'pause',
    'abort',
    'retry',
    'promoteFull',
    'restart',
    'setImage',
    ...(grants.approve.length + grants.override.length > 0 ? (['approve', 'override'] as const) : []),
  ];
  return (
    !readOnly && (
      <div className="commands">
        {[...commands.entries()].map(([slot, command]) => (
          <CommandButton
            key={slot}
            command={command}
            className={command === primary ? 'primary' : command === 'abort' ? 'danger' : ''}
          />
        ))}
      </div>
    )
  );
}

/** Nobody would expect this reason, so it does not wait for a press of the button. */
export function SignInNote(): ReactNode {
  const { obstacle } = use(ControlsContext);
  return (
    [obstacle('approve'), obstacle('override')].includes(NEEDS_SIGN_IN) && (
      <p className="muted small">{NEEDS_SIGN_IN}</p>
    )
  );
}

function isGrant(command: Command): command is Grant {
  return command === 'approve' || command === 'override';
}

/** A button that is `disabled` loses the focus and cannot say why, so one that does nothing only looks and sounds like that. */
export function CommandButton(props: { command: Command; revision?: number; className: string }): ReactNode {
  const { command, revision, className } = props;
  const { readOnly, underWay, obstacle, give } = use(ControlsContext);
  const reason = obstacle(command);
  const label = revision ? `${LABELS[command]} to revision ${revision}` : undefined;
  return (
    !readOnly && (
      <button
        type="button"
        className={className}
        aria-label={label}
        aria-disabled={reason !== undefined}
        aria-busy={underWay.includes(command)}
        title={reason}
        onClick={() => give(command, revision)}
      >
        {LABELS[command]}
      </button>
    )
  );
}
