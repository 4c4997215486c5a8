import type { ReactNode } from 'react';
import { describeApproval } from '../../../api/policy-words.ts';
import { unapprovedIn } from '../../../status/policy.ts';
import type { Row } from '../../protocol/messages.ts';
import { Icon } from '../parts/icon.tsx';
import { Images } from '../parts/image.tsx';
import { Link, pathOf } from '../state/location.tsx';
import { keyOf } from './order.ts';

/** So that a release of hundreds does not push the list out of sight. */
const MOST_SHOWN = 10;

/** The updates that are held for the visitor's approval. It is given on the Rollout's page, which shows what it is for. */
export function Awaiting({ rows }: { rows: Row[] }): ReactNode {
  const awaiting = rows.filter(({ awaitsVisitor }) => awaitsVisitor);
  return (
    awaiting.length > 0 && (
      <section className="card notice waiting" aria-labelledby="awaiting">
        <h2 id="awaiting">Awaiting your approval</h2>
        {awaiting.slice(0, MOST_SHOWN).map((row) => (
          <div key={keyOf(row)} className="item">
            <Icon name="pause" />
            <p>
              <span className="line">
                <Link to={pathOf('rollout', row.namespace, row.name)}>
                  <strong>{keyOf(row)}</strong>
                </Link>
                <Images images={row.images} />
              </span>
              {unapprovedIn(row.policy ?? {}).map(({ name, approval }) => (
                <span key={name} className="below">
                  Needs {approval && describeApproval(name, approval)}
                </span>
              ))}
            </p>
          </div>
        ))}
        {awaiting.length > MOST_SHOWN && <p className="muted">And {awaiting.length - MOST_SHOWN} more.</p>}
      </section>
    )
  );
}
