import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import type { Command, Detail, Outcome, Visit } from '../../protocol/messages.ts';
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

const NOTE_MS = 6000;
/** A long note stays for as long as it takes to read. */
const MS_PER_CHARACTER = 70;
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
  const [note, setNote] = useState<{ text: string; failed?: boolean }>();
  const [shown, setShown] = useState(place);
  useEffect(() => {
    const timer = setTimeout(() => setShown(place), GLANCE_MS);
    return () => clearTimeout(timer);
  }, [place]);
  useEffect(() => {
    const shownMs = Math.max(NOTE_MS, (note?.text.length ?? 0) * MS_PER_CHARACTER);
    const timer = note && !note.failed ? setTimeout(() => setNote(undefined), shownMs) : undefined;
    return () => clearTimeout(timer);
  }, [note]);

  async function send(route: string, body: object): Promise<void> {
    setBusy(true);
    const { changed, note: text } = await request<Outcome>('POST', path + route, body).finally(() => setBusy(false));
    setNote(text ? { text: `${changed ? 'Done' : 'Nothing was changed'}: ${text}.` } : undefined);
  }
  const report = (error: Error): void => setNote({ text: error.message, failed: true });

  const controls: Controls = {
    detail,
    readOnly: visit.readOnly,
    obstacle(command) {
      if (!connected) return 'The page is not connected.';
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
      {note && (
        <p className={`toast ${note.failed ? 'bad' : 'idle'}`} role="alert">
          {note.text}
          <button type="button" className="quiet" onClick={() => setNote(undefined)}>
            Dismiss
          </button>
        </p>
      )}
    </ControlsContext>
  );
}

/** In the order in which they are shown. A rollback is offered beside each revision. */
const IN_BAR: Command[] = ['promote', 'resume', 'retry', 'promoteFull', 'pause', 'abort', 'restart', 'setImage'];

export function CommandBar(): ReactNode {
  const { view, why, containers } = use(ControlsContext).detail;
  const awaited = ['paused', 'held'].includes(why.state) && !why.until ? why.advice[0]?.action : undefined;
  const offered = (command: Command): boolean => {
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
          className={command === awaited ? 'primary' : command === 'abort' ? 'danger' : ''}
        />
      ))}
    </div>
  );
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
