import type { ReactNode } from 'react';
import { ALL, type Detail, type StreamEvent, type Visit } from '../../protocol/messages.ts';
import { lastSearch } from '../list/left.ts';
import { Phase } from '../parts/phase.tsx';
import { Stale, Unavailable } from '../parts/states.tsx';
import { Link, pathOf } from '../state/location.tsx';
import { useStream } from '../state/server.ts';
import { Analyses } from './analyses.tsx';
import { CommandBar, Commander } from './commands.tsx';
import { History } from './history.tsx';
import { CommandRecord } from './record.tsx';
import { Revisions } from './revisions.tsx';
import { Shipping } from './shipping.tsx';
import { Steps } from './steps.tsx';
import { Traffic } from './traffic.tsx';
import { Why } from './why.tsx';

export function RolloutPage({ visit, namespace, name }: { visit: Visit; namespace: string; name: string }): ReactNode {
  const path = pathOf('rollouts', namespace, name);
  const { data: detail, problem, isBroken } = useStream(path, latest);
  return (
    <>
      <title>{[name, detail?.view.phase, 'Serin'].filter(Boolean).join(' · ')}</title>
      <nav className="crumbs" aria-label="Breadcrumbs">
        <Link to={pathOf(ALL) + lastSearch()}>Rollouts</Link> /{' '}
        <Link to={pathOf(namespace) + lastSearch()}>{namespace}</Link>
      </nav>
      {detail ? (
        <Commander path={path} detail={detail} visit={visit} connected={!isBroken}>
          <div className="heading">
            <h1>{name}</h1>
            <Phase phase={detail.view.phase} />
          </div>
          {detail.view.workload && (
            <p className="muted releases">
              Releases {detail.view.workload.kind} {detail.view.workload.name} in place
              {detail.view.onAbort === 'Hold' && ', with onAbort: Hold'}
            </p>
          )}
          <CommandBar />
          <Stale problem={problem} />
          {visit.demo && !visit.readOnly && <Shipping path={path} annotated={detail.view.workload !== undefined} />}
          <Body path={path} detail={detail} />
        </Commander>
      ) : (
        <>
          <h1>{name}</h1>
          <Unavailable problem={problem} />
        </>
      )}
    </>
  );
}

function Body({ path, detail }: { path: string; detail: Detail }): ReactNode {
  const { view, why, history, plots } = detail;
  return (
    <>
      <Why why={why} view={view} />
      <div className="columns">
        <div>
          <Traffic view={view} />
          <Analyses view={view} plots={plots} />
          <Revisions view={view} />
        </div>
        <div>
          <Steps path={path} view={view} />
          <CommandRecord commands={view.commands} />
          <History history={history} />
        </div>
      </div>
    </>
  );
}

function latest(last: Detail | undefined, event: StreamEvent): Detail | undefined {
  return event.type === 'detail' ? event.detail : last;
}
