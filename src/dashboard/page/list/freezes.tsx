// The freezes of whole namespaces: those that are in force, and the buttons that begin and end one.
import { type ReactNode, useState } from 'react';
import { describePolicy } from '../../../api/policy-words.ts';
import { ALL, type FreezeCommand, type NamespaceFreeze, type Outcome } from '../../protocol/messages.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { useNotes } from '../parts/note.tsx';
import { ReasonField } from '../parts/reason.tsx';
import { Moment, useNow } from '../parts/time.tsx';
import { Link, pathOf } from '../state/location.tsx';
import { request, useAnswer } from '../state/server.ts';

interface FreezesProps {
  namespace: string;
  freezes: NamespaceFreeze[];
  connected: boolean;
  /** The page's title, which the button stands beside. */
  children: ReactNode;
}

export function Freezes({ namespace, freezes, connected, children }: FreezesProps): ReactNode {
  const { allowed = [] } = useAnswer<{ allowed: FreezeCommand[] }>(commandsOf(namespace), `${connected}`).answer ?? {};
  // An order to unfreeze keeps the freeze that was on the screen, whatever changes behind the dialog.
  const [asking, setAsking] = useState<'freeze' | NamespaceFreeze>();
  const { toast, tell, report } = useNotes();
  const now = useNow();
  // Nothing in the cluster changes when a freeze runs out, so no event tells of it.
  const inForce = freezes.filter(({ until }) => !until || Date.parse(until) > now);
  const send = (where: string, command: FreezeCommand, body: object): Promise<void> =>
    request<Outcome>('POST', `${commandsOf(where)}/${command}`, body).then(tell);
  const onClose = (): void => setAsking(undefined);
  return (
    <>
      <div className="spread title">
        {children}
        {allowed.includes('freeze') && (
          <button type="button" disabled={!connected} onClick={() => setAsking('freeze')}>
            <Icon name="freeze" />
            Freeze
          </button>
        )}
      </div>
      {inForce.length > 0 && (
        <section className="card notice busy" aria-label="Freezes">
          {inForce.map((freeze) => (
            <Frozen key={freeze.policy} freeze={freeze}>
              {freeze.namespace && allowed.includes('unfreeze') && (
                <button
                  type="button"
                  aria-label={`Unfreeze ${freeze.namespace}`}
                  disabled={!connected}
                  onClick={() => setAsking(freeze)}
                >
                  Unfreeze
                </button>
              )}
            </Frozen>
          ))}
        </section>
      )}
      {asking === 'freeze' && (
        <FreezeDialog namespace={namespace} inForce={inForce} send={send} report={report} onClose={onClose} />
      )}
      {typeof asking === 'object' && (
        <Dialog
          title={`Unfreeze: ${asking.namespace}`}
          verb="Unfreeze"
          onConfirm={() => send(asking.namespace ?? '', 'unfreeze', { place: asking.place })}
          onLateFailure={report}
          onClose={onClose}
        >
          <p>The freeze “{asking.reason}” ends. The updates that it holds go on, unless another policy holds them.</p>
        </Dialog>
      )}
      {toast}
    </>
  );
}

function commandsOf(namespace: string): string {
  return pathOf('namespaces', namespace, 'commands');
}

function Frozen({ freeze, children }: { freeze: NamespaceFreeze; children: ReactNode }): ReactNode {
  const { policy, namespace, reason, until } = freeze;
  return (
    <div className="item">
      <Icon name="freeze" />
      <p>
        <strong>{namespace ? <Link to={pathOf(namespace)}>{namespace}</Link> : 'Every namespace'} is frozen</strong>{' '}
        until {until ? <Moment time={until} /> : 'the freeze is lifted'}
        <span className="below">
          “{reason}” · {describePolicy(policy)}
        </span>
      </p>
      {children}
    </div>
  );
}

interface FreezeDialogProps {
  namespace: string;
  inForce: NamespaceFreeze[];
  send(namespace: string, command: FreezeCommand, body: object): Promise<void>;
  report(error: Error): void;
  onClose(): void;
}

function FreezeDialog({ namespace, inForce, send, report, onClose }: FreezeDialogProps): ReactNode {
  const [chosen, setChosen] = useState(namespace === ALL ? '' : namespace);
  const earlier = inForce.find((each) => each.namespace === chosen);
  // It is async so that the dialog shows the error of a time that is out of range.
  const confirm = async (fields: FormData): Promise<void> => {
    const until = String(fields.get('until'));
    await send(chosen, 'freeze', {
      reason: fields.get('reason'),
      until: until ? new Date(until).toISOString() : undefined,
    });
  };
  return (
    <Dialog
      title={namespace === ALL ? 'Freeze a namespace' : `Freeze: ${namespace}`}
      verb="Freeze"
      onConfirm={confirm}
      onLateFailure={report}
      onClose={onClose}
    >
      <p>
        No update in the namespace gains pods or traffic, or passes a step. Aborts and scaling go on.
        {earlier && ` This takes the place of the freeze “${earlier.reason}”.`}
      </p>
      {namespace === ALL && (
        <label className="field">
          Namespace
          <input
            list="namespaces"
            required
            autoComplete="off"
            autoCapitalize="off"
            value={chosen}
            onChange={({ target }) => setChosen(target.value.trim())}
          />
        </label>
      )}
      <ReasonField />
      <label className="field">
        Until
        <input name="until" type="datetime-local" />
        <span className="below">In your time zone. If it is empty, the freeze lasts until it is lifted.</span>
      </label>
    </Dialog>
  );
}
