import { type ReactNode, useState } from 'react';
import { counted } from '../../../api/words.ts';
import type { AnalysisRunView, MetricView } from '../../../operate/view/analysis.ts';
import type { RolloutView } from '../../../operate/view/rollout.ts';
import { shownPhase } from '../../../operate/view/shown-phase.ts';
import type { Plot } from '../../protocol/messages.ts';
import { Phase, toneOf } from '../parts/phase.tsx';
import { clockTime, Since, Until } from '../parts/time.tsx';
import { Chart } from './chart.tsx';

const ROLES = new Map([
  ['Background', 'Background'],
  ['PrePromotion', 'Before promotion'],
  ['PostPromotion', 'After promotion'],
]);

/** Newest first. The newest, and any that is running, start unfolded. */
export function Analyses({ view: { revisions }, plots }: { view: RolloutView; plots: Plot[] }): ReactNode {
  const experiments = revisions
    .filter(({ current }) => current)
    .flatMap(({ number, experiments }) => experiments.filter(({ revision = number }) => revision === number));
  const runs = revisions.flatMap((revision) =>
    [revision, ...revision.experiments]
      .flatMap(({ analysisRuns }) => analysisRuns)
      .sort((a, b) => (a.createdAt ?? '').localeCompare(b.createdAt ?? ''))
      .reverse()
      .map((run) => ({ run, number: run.revision ?? revision.number, revision })),
  );
  if (runs.length + experiments.length === 0) return undefined;
  return (
    <section className="card" aria-labelledby="analysis">
      <h2 id="analysis">Analysis</h2>
      {experiments.map(({ name, phase, stopped, message, endsAt }) => (
        <p key={name} className="line group">
          <strong>Experiment {name}</strong> <Phase phase={shownPhase({ phase, stopped })} />
          <span className="muted small end">
            {phase === 'Running' && endsAt ? (
              <>
                ends in <Until time={endsAt} />
              </>
            ) : (
              message
            )}
          </span>
        </p>
      ))}
      {runs.map(({ run, number, revision }, i) => (
        <Run
          key={run.name}
          run={run}
          revision={number}
          plots={plots.filter((plot) => plot.run === run.name)}
          prominent={(i === 0 && revision.current && number === revision.number) || run.phase === 'Running'}
        />
      ))}
    </section>
  );
}

interface RunProps {
  run: AnalysisRunView;
  revision: number;
  plots: Plot[];
  prominent: boolean;
}

function Run({ run, revision, plots, prominent }: RunProps): ReactNode {
  const { name, type = '', stepIndex, message, metrics, createdAt } = run;
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? prominent;
  const isShownBelow = metrics.some(({ measurements }) => {
    const last = measurements.at(-1)?.message;
    return last && message?.endsWith(last);
  });
  return (
    <details
      className="group"
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}
    >
      <summary>
        <span className="line">
          <strong title={name}>{ROLES.get(type) ?? (stepIndex === undefined ? name : `Step ${stepIndex + 1}`)}</strong>
          <span className="muted">revision {revision}</span>
          <Phase phase={shownPhase(run)} />
          <span className="muted small end">
            {createdAt && (
              <>
                <Since time={createdAt} /> ago
              </>
            )}
          </span>
        </span>
      </summary>
      {open && message && !isShownBelow && <p className="muted small">{message}</p>}
      {open && (
        <div className="metrics">
          {metrics.map((metric) => (
            <Metric key={metric.name} metric={metric} plot={plots.find((plot) => plot.metric === metric.name)} />
          ))}
        </div>
      )}
    </details>
  );
}

function Metric({ metric, plot }: { metric: MetricView; plot: Plot | undefined }): ReactNode {
  const { name, dryRun, measurements, successCondition, failureCondition } = metric;
  const last = measurements.at(-1);
  const numbers = plot?.values.at(-1);
  return (
    <figure>
      <figcaption className="line">
        <strong>{name}</strong>
        {dryRun && <span className="tag">dry run</span>}
        {last && numbers?.length === 1 && (
          <span className={`latest end ${toneOf(last.phase)}`}>{Number(numbers[0]?.toPrecision(5))}</span>
        )}
      </figcaption>
      {plot?.values.some((each) => each.length > 0) && <Chart metric={metric} plot={plot} />}
      {metric.provider === 'compare' && (
        <ul className="legend">
          <li className="new">
            <span className="dot" />
            Canary's bad requests
          </li>
          <li className="stable">
            <span className="dot" />
            Baseline's
          </li>
        </ul>
      )}
      {last?.message && <p className="muted small">{last.message}</p>}
      <details>
        <summary className="muted small">{tallyOf(metric)}</summary>
        {successCondition && (
          <p className="small">
            Succeeds if <code>{successCondition}</code>
          </p>
        )}
        {failureCondition && (
          <p className="small">
            Fails if <code>{failureCondition}</code>
          </p>
        )}
        <Measurements measurements={measurements} />
      </details>
    </figure>
  );
}

function tallyOf({ successful, failed, inconclusive, error, failureLimit, count, provider }: MetricView): string {
  // Each of a comparison's measurements is inconclusive until the last.
  if (provider === 'compare') return counted(successful + failed + inconclusive + error, 'measurement');
  const parts = [
    `${successful}${count ? ` of ${count}` : ''} passed`,
    `${failed} failed${failureLimit > 0 ? ` (limit ${failureLimit})` : ''}`,
    inconclusive > 0 && `${inconclusive} inconclusive`,
    error > 0 && `${error} in error`,
  ];
  return parts.filter(Boolean).join(', ');
}

function Measurements({ measurements }: Pick<MetricView, 'measurements'>): ReactNode {
  return (
    <table className="plain">
      <tbody>
        {[...measurements.entries()].reverse().map(([index, { startedAt, phase, value, message, job }]) => (
          <tr key={index}>
            <td>
              <code>{value ?? job}</code> <span className="muted">{message}</span>
            </td>
            <td>
              <Phase phase={phase} />
            </td>
            <td className="muted">{clockTime(startedAt)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
