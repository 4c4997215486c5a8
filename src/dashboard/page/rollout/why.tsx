import type { ReactNode } from 'react';
import { shellLine } from '../../../operate/shell-line.ts';
import type { RolloutView } from '../../../operate/view/rollout.ts';
import type { Explanation } from '../../../operate/why/finding.ts';
import { toneOfStanding } from '../parts/phase.tsx';
import { Times } from '../parts/times.tsx';
import { CommandButton, SignInNote } from './commands.tsx';

export function Why({ why, view }: { why: Explanation; view: RolloutView }): ReactNode {
  const { summary, detail, notes = [], causes } = why;
  // The rest of the advice is a button.
  const advice = why.advice.filter(({ action }) => !action);
  // What a rollback does to a StatefulSet or DaemonSet after an abort is not plain from the history.
  const wayBack = why.advice.find(({ action, full }) => full || (action === 'undo' && view.onAbort));
  return (
    <section className={`card notice why ${toneOfStanding(why)}`} aria-label="Why">
      <div className="spread">
        <strong aria-live="polite">{summary}</strong>
        <Times {...why} />
      </div>
      {detail && <p className="muted">{detail}</p>}
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {causes.map(({ text, detail: words, fix }) => (
        <div key={text} className="cause">
          <p>
            {text}. <span className="muted">{fix}</span>
          </p>
          {words && <code>{words}</code>}
        </div>
      ))}
      {advice.map(({ text, command }) => (
        <p key={text} className="muted">
          {text}
          {command ? (
            <>
              : <code>{shellLine([...command, '-n', view.namespace])}</code>
            </>
          ) : (
            '.'
          )}
        </p>
      ))}
      <SignInNote />
      {wayBack && (
        <div className="spread">
          <span className="muted">{wayBack.text}.</span>
          <CommandButton
            command={wayBack.full ? 'undoFull' : 'undo'}
            revision={wayBack.toRevision}
            className={view.onAbort === 'Hold' ? 'danger' : 'primary'}
          />
        </div>
      )}
      {view.denied.length > 0 && (
        <p className="muted small">
          Left out, since you may not list them: {view.denied.map((kind) => `${kind}s`).join(', ')}.
        </p>
      )}
    </section>
  );
}
