import type { ReactNode } from 'react';
import { counted } from '../../../api/words.ts';
import type { ChangedKey, ConfigChange } from '../../../operate/config/changes.ts';

/** A ConfigMap or Secret in a revision's list of changes. */
export function ChangedConfig({ change }: { change: ConfigChange }): ReactNode {
  const { kind, name, formerName, keys = [], omittedKeys, unread } = change;
  return (
    <div>
      <dt>
        {kind} "{name}" changed{formerName && ` from "${formerName}"`}
      </dt>
      {keys.map((each) => (
        <Key key={each.key} changed={each} />
      ))}
      {omittedKeys && <dd className="key muted">… and {counted(omittedKeys, 'more key')}</dd>}
      {unread && <dd className="key muted">No keys are shown, since {unread}.</dd>}
    </div>
  );
}

function Key({ changed: { key, change, lines = [], truncated } }: { changed: ChangedKey }): ReactNode {
  return (
    <dd className="key">
      {key} <span className="muted">{change}</span>
      {lines.map(({ change, number, text }) => {
        const [Line, tone] = change === 'added' ? (['ins', 'good'] as const) : (['del', 'bad'] as const);
        return (
          <Line key={`${change} ${number}`} className={tone} title={`Line ${number}`}>
            {text}
          </Line>
        );
      })}
      {truncated && <div className="muted">… and more</div>}
    </dd>
  );
}
