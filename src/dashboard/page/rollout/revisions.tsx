import { type ReactNode, useState } from 'react';
import { availability } from '../../../api/words.ts';
import type { PodView, ReplicaSetView } from '../../../operate/view/pods.ts';
import type { RolloutView } from '../../../operate/view/rollout.ts';
import { Images } from '../parts/image.tsx';
import { Since, Until } from '../parts/time.tsx';
import { type Side, sideOf } from './traffic.tsx';

const MOST_PODS = 200;

export function Revisions({ view }: { view: RolloutView }): ReactNode {
  const { revisions, replicas } = view;
  const groups = revisions.flatMap((revision): GroupProps[] => [
    {
      title: `Revision ${revision.number}`,
      tags: revision.roles,
      side: sideOf(revision),
      replicaSet: revision.replicaSet,
    },
    ...revision.experiments
      .flatMap(({ replicaSets }) => replicaSets)
      .map((replicaSet): GroupProps => ({ title: replicaSet.name, tags: ['experiment'], side: 'old', replicaSet })),
  ]);
  const running = groups.filter(({ replicaSet }) => replicaSet.replicas + replicaSet.pods.length > 0);
  return (
    <section className="card" aria-labelledby="pods">
      <div className="spread">
        <h2 id="pods">Pods</h2>
        <span className="muted small">{availability(replicas.available, replicas.desired)}</span>
      </div>
      <Zones view={view} />
      {running.map((group) => (
        <Group key={group.replicaSet.name} {...group} />
      ))}
      {running.length === 0 && <p className="muted">There are none to show.</p>}
    </section>
  );
}

function Zones({ view: { zones, updating, revision } }: { view: RolloutView }): ReactNode {
  return (
    zones && (
      <table className="plain" aria-label="Zones">
        <thead>
          <tr>
            <th>Zone</th>
            {updating && <th>On revision {revision}</th>}
            <th>Ready</th>
          </tr>
        </thead>
        <tbody>
          {zones.map(({ name, pods, updated, ready }) => (
            <tr key={name}>
              <td>{name || <span className="muted">No zone</span>}</td>
              {updating && (
                <td>
                  {updated} of {pods}
                </td>
              )}
              <td>
                {ready} of {pods}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    )
  );
}

interface GroupProps {
  title: string;
  tags: string[];
  side: Side;
  replicaSet: ReplicaSetView;
}

function Group({ title, tags, side, replicaSet }: GroupProps): ReactNode {
  const { images, available, replicas, scaleDownAt, pods } = replicaSet;
  const [open, setOpen] = useState(false);
  // When there are too many to show, those that are not ready matter most.
  const shown = pods.length > MOST_PODS ? pods.toSorted((a, b) => +a.ready - +b.ready).slice(0, MOST_PODS) : pods;
  return (
    <details className={`group ${side}`} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span className="line">
          <strong>{title}</strong>
          {tags.map((tag) => (
            <span key={tag} className="tag">
              {tag}
            </span>
          ))}
          <Images images={images} />
          <span className="muted small end">
            {scaleDownAt && (
              <>
                scales down in <Until time={scaleDownAt} /> ·{' '}
              </>
            )}
            {availability(available, replicas)}
          </span>
        </span>
        <span className="pods">
          {shown.map((pod) => (
            <span
              key={pod.name}
              className={lookOf(pod)}
              title={`${pod.name}${pod.node ? ` on ${pod.node}` : ''}: ${pod.status}`}
            >
              {pod.ordinal}
            </span>
          ))}
          {pods.length > shown.length && <small className="muted">and {pods.length - shown.length} more</small>}
        </span>
      </summary>
      {open && <PodTable pods={shown} />}
    </details>
  );
}

function lookOf({ ready, status, trouble }: PodView): string {
  if (status === 'Terminating') return 'leaving';
  if (ready) return 'ready';
  return trouble && trouble.kind !== 'readiness' ? 'troubled' : 'starting';
}

function PodTable({ pods }: { pods: PodView[] }): ReactNode {
  const [hasNodes, hasZones] = [pods.some(({ node }) => node), pods.some(({ zone }) => zone)];
  return (
    <table className="plain">
      <thead>
        <tr>
          <th>Pod</th>
          {hasNodes && <th>Node</th>}
          {hasZones && <th>Zone</th>}
          <th>Status</th>
          <th>Ready</th>
          <th>Restarts</th>
          <th>Age</th>
        </tr>
      </thead>
      <tbody>
        {pods.map(({ name, status, containers, restarts, createdAt, node, zone }) => (
          <tr key={name}>
            <td>
              <code>{name}</code>
            </td>
            {hasNodes && <td>{node}</td>}
            {hasZones && <td>{zone}</td>}
            <td>{status}</td>
            <td>
              {containers.ready}/{containers.total}
            </td>
            <td>{restarts}</td>
            <td>{createdAt && <Since time={createdAt} />}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
