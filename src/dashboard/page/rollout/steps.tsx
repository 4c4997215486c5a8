// The steps, and beside each that remains, what the plan says of it.
import type { ReactNode } from 'react';
import { counted, duration, percent } from '../../../api/words.ts';
import type { RolloutView } from '../../../operate/view/rollout.ts';
import type { StepView } from '../../../operate/view/steps.ts';
import type { Forecast, RolloutPlan, Standing, StepPlan } from '../../../plan/report.ts';
import { Icon } from '../parts/icon.tsx';
import { toneOf } from '../parts/phase.tsx';
import { Since, Until, useNow } from '../parts/time.tsx';
import { useAnswer } from '../state/server.ts';

export function Steps({ path, view }: { path: string; view: RolloutView }): ReactNode {
  const { place, updating, aborted, replicas, steps, phase } = view;
  const version = JSON.stringify([place, updating, aborted, phase, replicas.desired, steps.map(({ state }) => state)]);
  const { answer: plan, error, isFresh } = useAnswer<RolloutPlan>(`${path}/plan`, version);
  const forecast = plan?.outcome === 'invalid' ? undefined : plan;
  const planned = forecast ? align(view, forecast) : [];
  return (
    <section className="card" aria-labelledby="steps">
      <div className="spread">
        <h2 id="steps">Steps</h2>
        <span className="muted small">Plan for {aborted ? 'a retry' : updating ? 'the rest' : 'the next update'}</span>
      </div>
      <table className={`plain steps ${toneOf(phase)}`} aria-busy={!isFresh}>
        <thead>
          <tr>
            <th>Step</th>
            <th title="Pods of the new revision, and of the stable one">New + stable</th>
            <th>{view.onAbort ? 'Share' : 'Traffic'}</th>
          </tr>
        </thead>
        <tbody>
          {[...steps.entries()].map(([index, step]) => (
            <Step
              key={index}
              number={index + 1}
              step={updating ? step : { ...step, state: 'pending' }}
              plan={planned[index]}
            />
          ))}
          {forecast?.outcome === 'promoted' && (
            <tr className="pending">
              <td>
                <span className="step">
                  <span className="mark">
                    <Icon name="serin" />
                  </span>
                  fully promoted
                </span>
              </td>
              <Standings standing={forecast.end} />
            </tr>
          )}
        </tbody>
      </table>
      {forecast && <ForecastSummary forecast={forecast} underWay={updating && !aborted} />}
      {plan?.outcome === 'invalid' && <p className="muted small">No plan: {plan.problems[0]?.message}</p>}
      {error && <p className="muted small">No plan: {error}</p>}
    </section>
  );
}

/** The plan's entry for each step. It numbers a blue-green update's stages in its own way, so those go by type. */
function align({ strategy, steps }: RolloutView, forecast: Forecast): (StepPlan | undefined)[] {
  if (strategy === 'canary') return steps.map((_, i) => forecast.steps.find(({ index }) => index === i));
  const left = [...forecast.steps];
  const take = ({ type }: StepView): StepPlan | undefined => {
    const found = left.findLastIndex(({ step }) => type in step);
    return found < 0 ? undefined : left.splice(found)[0];
  };
  return steps.toReversed().map(take).reverse();
}

function Step({ number, step, plan }: { number: number; step: StepView; plan: StepPlan | undefined }): ReactNode {
  const { label, state, startedAt, endsAt } = step;
  return (
    <tr className={state} aria-current={state === 'current' && 'step'}>
      <td>
        <span className="step">
          <span className="mark">{state === 'done' ? <Icon name="check" /> : number}</span>
          <span>
            {label}
            {startedAt && endsAt && <Countdown start={startedAt} end={endsAt} />}
            {startedAt && !endsAt && (
              <span className="below">
                waiting for <Since time={startedAt} />
              </span>
            )}
          </span>
        </span>
      </td>
      <Standings standing={state === 'done' ? undefined : plan} />
    </tr>
  );
}

function Standings({ standing }: { standing: Standing | undefined }): ReactNode {
  return (
    <>
      <td>
        {standing && (
          <>
            {standing.canary} <span className="muted">+ {standing.stable}</span>
          </>
        )}
      </td>
      <td>{standing && percent(standing.weight)}</td>
    </>
  );
}

function Countdown({ start, end }: { start: string; end: string }): ReactNode {
  const from = Date.parse(start);
  return (
    <span className="below countdown">
      <progress aria-label="Pause" value={useNow() - from} max={Date.parse(end) - from} />
      <Until time={end} /> left
    </span>
  );
}

function ForecastSummary({ forecast, underWay }: { forecast: Forecast; underWay: boolean }): ReactNode {
  const { outcome, message, steps, end, peakPods, minAvailable, analysisAssumed, podStartupSeconds } = forecast;
  if (outcome !== 'promoted')
    return (
      <p className="error">This update is not expected to finish.{message && ` Its plan ends with: ${message}`}</p>
    );
  // The step under way has its own clock, and leaving it out keeps this true for as long as it lasts.
  const [now, ...later] = underWay ? steps : [undefined, ...steps];
  const waits = later.filter((step) => step?.manual).length;
  return (
    <p className="muted small">
      {now ? 'After this step: about' : 'About'} {duration(end.seconds - (now?.seconds ?? 0))}
      {waits > 0 && `, plus ${counted(waits, 'wait')} for a person`}, if pods start in {duration(podStartupSeconds)}
      {analysisAssumed && ' and the analysis passes'}. At most {counted(peakPods, 'pod')}, and at least {minAvailable}{' '}
      available.
    </p>
  );
}
