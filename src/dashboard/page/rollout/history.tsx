import type { ReactNode } from 'react';
import { counted } from '../../../api/words.ts';
import type { HistoryEntry } from '../../../operate/history.ts';
import { Images } from '../parts/image.tsx';
import { Since } from '../parts/time.tsx';
import { ChangedConfig } from './changed-config.tsx';
import { CommandButton } from './commands.tsx';
import { sideOf } from './traffic.tsx';

export function History({ history }: { history: HistoryEntry[] }): ReactNode {
  return (
    <section className="card" aria-labelledby="history">
      <h2 id="history">History</h2>
      {history.map((entry) => (
        <Entry key={entry.replicaSet} entry={entry} />
      ))}
      {history.length === 0 && <p className="muted">There are no revisions to show.</p>}
    </section>
  );
}

function Entry({ entry }: { entry: HistoryEntry }): ReactNode {
  const {
    number,
    formerNumbers,
    roles,
    outcome,
    current,
    images,
    startedAt,
    changeCause,
    previous,
    changes,
    config = [],
  } = entry;
  return (
    <div className={`group ${sideOf(entry)}`}>
      <div className="line">
        <strong>Revision {number}</strong>
        {roles.map((role) => (
          <span key={role} className="tag">
            {role}
          </span>
        ))}
        {outcome && <span className={`tag ${outcome === 'aborted' ? 'bad' : 'idle'}`}>{outcome}</span>}
        {!current && <CommandButton command="undo" revision={number} className="slim end" />}
      </div>
      <p className="line">
        <Images images={images} />
        <span className="muted small">
          {formerNumbers.length > 0 && `a return to revision ${formerNumbers.join(' and ')}${startedAt ? ', ' : ''}`}
          {startedAt && (
            <>
              <Since time={startedAt} /> ago
            </>
          )}
        </span>
      </p>
      {changeCause && <p className="small">{changeCause}</p>}
      {changes.length + config.length > 0 && (
        <details open={current}>
          <summary className="muted small">
            {counted(changes.length + config.length, 'change')} from revision {previous}
          </summary>
          <dl className="diff">
            {changes.map(({ path, before, after }) => (
              <div key={path}>
                <dt>{path}</dt>
                {before !== undefined && (
                  <dd>
                    <del className="bad">{before}</del>
                  </dd>
                )}
                {after !== undefined && (
                  <dd>
                    <ins className="good">{after}</ins>
                  </dd>
                )}
              </div>
            ))}
            {config.map((change) => (
              <ChangedConfig key={`${change.kind}/${change.name}`} change={change} />
            ))}
          </dl>
        </details>
      )}
    </div>
  );
}
