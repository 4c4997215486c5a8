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
  const [busy, setBusy] = useState(false);
  const { toast, tell, report } = useNotes();
  const [shown, setShown] = useState(place);
  useEffect(() => {
    const timer = setTimeout(() => setShown(place), GLANCE_MS);
    return () => clearTimeout(timer);
  }, [place]);

  async function send(route: string, body: object): Promise<void> {
    setBusy(true);
    tell(await request<Outcome>('POST', path + route, body).finally(() => setBusy(false)));
  }

  const controls: Controls = {
    detail,
    readOnly: visit.readOnly,
    obstacle(command) {
      if (!connected) return 'The page is not connected.';
      if (isGrant(command) && visit.user === null && !visit.demo) return NEEDS_SIGN_IN;
      if (allowed && !allowed.includes(command)) return 'Your Kubernetes roles do not allow this.';
      return shown !== place && ONWARD.includes(command) ? 'It has only just moved on.' : undefined;
    },
    give(command, revision) {
      // The order keeps what was on the screen, whatever changes behind the dialog.
      const order = { command, revision, detail };
      if (busy) return;
      if (needsConfirming(order)) setAsking(order);
      else send(`/commands/${command}`, { place }).catch(report);
    },
  };
  return (
    <ControlsContext value={controls}>
      {children}
      {asking && (
        <Confirmation
          order={asking}
          send={(body) => send(`/commands/${asking.command}`, body)}
          onClose={() => setAsking(undefined)}
        />
      )}
      {toast}
    </ControlsContext>
  );
}

/** In the order in which they are shown. A rollback is offered beside each revision. */
const IN_BAR: Command[] = [
  'approve',
  'promote',
  'resume',
  'retry',
  'promoteFull',
  'override',
  'pause',
  'abort',
  'restart',
  'setImage',
];

export function CommandBar(): ReactNode {
  const { view, why, containers, grants } = use(ControlsContext).detail;
  const awaited = ['paused', 'held'].includes(why.state) && !why.until ? why.advice[0]?.action : undefined;
  const primary = why.state === 'approval-required' ? 'approve' : awaited;
  const offered = (command: Command): boolean => {
    if (isGrant(command)) return grants[command].length > 0;
    if (command === 'setImage') return containers.length > 0;
    // A pause is possible at any time, but means little unless an update is moving.
    return (
      view.actions.some((action) => action === command) &&
      (command !== 'pause' || (view.actions.includes('abort') && !awaited))
    );
  };
  return (
    <div className="buttons">
      {IN_BAR.filter(offered).map((command) => (
        <CommandButton
          key={command}
          command={command}
          className={command === primary ? 'primary' : command === 'abort' ? 'danger' : ''}
        />
      ))}
    </div>
  );
}

/** A disabled button's title is out of reach of a finger or a keyboard, so this reason is spelled out. */
export function SignInNote(): ReactNode {
  const { detail, obstacle } = use(ControlsContext);
  const isOffered = Object.values(detail.grants).some((policies) => policies.length > 0);
  return isOffered && obstacle('approve') === NEEDS_SIGN_IN && <p className="muted small">{NEEDS_SIGN_IN}</p>;
}

function isGrant(command: Command): command is Grant {
  return command === 'approve' || command === 'override';
}

export function CommandButton(props: { command: Command; revision?: number; className: string }): ReactNode {
  const { command, revision, className } = props;
  const { readOnly, obstacle, give } = use(ControlsContext);
  const reason = obstacle(command);
  const label = revision ? `${LABELS[command]} to revision ${revision}` : undefined;
  return (
    !readOnly && (
      <button
        type="button"
        className={className}
        aria-label={label}
        disabled={reason !== undefined}
        title={reason}
        onClick={() => give(command, revision)}
      >
        {LABELS[command]}
      </button>
    )
  );
}
