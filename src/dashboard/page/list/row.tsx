import { memo, type ReactNode } from 'react';
import { availability, counted, percent } from '../../../api/words.ts';
import type { Row } from '../../protocol/messages.ts';
import { Images } from '../parts/image.tsx';
import { Phase, toneOfStanding } from '../parts/phase.tsx';
import { Times } from '../parts/times.tsx';
import { Link, pathOf } from '../state/location.tsx';

const MOST_PIPS = 16;

export const TableRow = memo(({ row }: { row: Row }): ReactNode => {
  const { name, namespace, workload, phase, standing, replicas, updating, aborted } = row;
  const isQuiet = standing.state === 'healthy' && !standing.needsPerson;
  return (
    <tr className={standing.needsPerson ? `marked ${toneOfStanding(standing)}` : undefined}>
      <td className="name">
        <Link to={pathOf('rollout', namespace, name)}>{name}</Link>
        <span className="below">
          {namespace}
          {workload && ` · ${workload.kind}${workload.name === name ? '' : ` ${workload.name}`}`}
        </span>
      </td>
      <td className="state">
        <Phase phase={phase} />
        <Times {...standing} />
      </td>
      <td className="reason">
        {!isQuiet && standing.sentence}
        {standing.detail && <span className="below">{standing.detail}</span>}
      </td>
      <td className="serving">
        <Serving row={row} />
      </td>
      <td className="progress">
        {updating && !aborted && <Progress row={row} />}
        <span className="below">{availability(replicas.available, replicas.desired)}</span>
      </td>
    </tr>
  );
});

/** The stable's image comes first, since that is what serves, and after an abort the applied one has been rejected. */
function Serving({ row: { images, stableImages, updating, aborted, revision, strategy } }: { row: Row }): ReactNode {
  if (!updating)
    return (
      <>
        <Images images={images} />
        <span className="below">
          {strategy === 'canary' ? 'Canary' : 'Blue-green'}
          {revision && ` · revision ${revision}`}
        </span>
      </>
    );
  return (
    <>
      {stableImages && <Images images={stableImages} />}
      <span className="below">
        {aborted ? 'Aborted:' : 'Updating to'} <Images images={images} />
      </span>
    </>
  );
}

function Progress({ row }: { row: Row }): ReactNode {
  const { step, replicas, onAbort } = row;
  // A policy keeps the update from the weight that its step asks for.
  const setWeight = row.heldByPolicy ? undefined : row.setWeight;
  const updated = `${counted(replicas.updated, 'pod')} updated`;
  if (!step) return <span className="below">{updated}</span>;
  const pips = Math.min(step.count, MOST_PIPS);
  const reached = Math.floor((pips * step.index) / step.count);
  return (
    <>
      <span className="pips new">
        {[...Array(pips).keys()].map((pip) => (
          <span key={pip} className={pip < reached ? 'done' : pip === reached ? 'current' : undefined} />
        ))}
      </span>
      <span className="below">
        {step.index < step.count ? `Step ${step.index + 1} of ${step.count}` : 'Finishing'}
        {onAbort ? ` · ${updated}` : setWeight !== undefined && ` · ${percent(setWeight)}`}
      </span>
    </>
  );
}
