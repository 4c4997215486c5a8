import type { ReactNode } from 'react';
import { percent } from '../../../api/words.ts';
import type { RevisionView, RolloutView } from '../../../operate/view/rollout.ts';

export type Side = 'new' | 'stable' | 'old';

/** Decides a revision's colour, everywhere on the page. */
export function sideOf({ roles, current }: Pick<RevisionView, 'roles' | 'current'>): Side {
  if (roles.includes('stable')) return 'stable';
  return current ? 'new' : 'old';
}

export function Traffic({ view }: { view: RolloutView }): ReactNode {
  const { updating, onAbort, setWeight, actualWeight, revisions, traffic } = view;
  const serving = [
    ...revisions.map((revision) => ({
      name: `Revision ${revision.number}`,
      side: sideOf(revision),
      share: revision.share,
    })),
    ...traffic.arms.map(({ service, share }) => ({ name: service, side: 'old', share })),
  ].filter(({ share }) => share > 0);
  // Steps that choose nodes or count pods ask for no share.
  const asked = updating && (setWeight || !onAbort) ? setWeight : undefined;
  const inExperiment = traffic.arms.reduce((sum, { share }) => sum + share, 0);
  return (
    <section className="card" aria-labelledby="traffic">
      <div className="spread">
        <h2 id="traffic">{onAbort ? 'Share of pods' : 'Traffic'}</h2>
        <span className="muted small">{onAbort ? 'Of those that are ready' : sourceOf(view)}</span>
      </div>
      {updating && (
        <dl className="figures">
          <div>
            <dt>
              {onAbort ? 'On' : 'Reaches'} revision {view.revision}
            </dt>
            <dd>{percent(actualWeight)}</dd>
          </div>
          {asked !== undefined && (
            <div>
              <dt>Asked for</dt>
              <dd className="muted">{percent(asked)}</dd>
            </div>
          )}
          {inExperiment > 0 && (
            <div>
              <dt>Experiment</dt>
              <dd>{percent(inExperiment)}</dd>
            </div>
          )}
        </dl>
      )}
      <div className="split">
        {serving.map(({ name, side, share }) => (
          <span key={name} className={side} style={{ width: `${share}%` }} />
        ))}
        {asked ? <i style={{ left: `${asked}%` }} title={`Asked for: ${percent(asked)}`} /> : undefined}
      </div>
      <ul className="legend">
        {serving.map(({ name, side, share }) => (
          <li key={name} className={side}>
            <span className="dot" />
            {name} <span className="muted">{percent(share)}</span>
          </li>
        ))}
        {serving.length === 0 && (
          <li className="muted">
            {onAbort ? 'No pod is known to be ready.' : 'No revision is known to take requests.'}
          </li>
        )}
      </ul>
      {traffic.problem && <p className="muted small">{traffic.problem}</p>}
    </section>
  );
}

function sourceOf({ traffic: { source, routes, selectors } }: RolloutView): string {
  if (source === 'pods') return 'No router, so it follows the available pods';
  if (source === 'status') return "From the Rollout's status";
  const objects = source === 'routers' ? routes : selectors.filter(({ lane }) => lane === 'stable');
  const extras = routes.flatMap(({ managedRoutes }) => managedRoutes);
  const also = extras.length > 0 ? `, with routes ${extras.join(', ')} to the canary` : '';
  return `Read from ${objects.map(({ kind, name }) => `${kind} ${name}`).join(', ')}${also}`;
}
