// Waits for one Rollout or several, and gives the exit code.

import { type Ref, ROLLOUT } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { parseSelector } from '../../notifications/selector.ts';
import { type Reader, readAll } from '../../operate/read.ts';
import { Refusal } from '../../operate/state/refusal.ts';
import { notCreated, workloadNamed } from '../../operate/target.ts';
import { causeFirst, isSuccess } from '../../operate/wait/outcome.ts';
import type { Reading } from '../../operate/wait/reading.ts';
import { type Report, Wait, type WaitOptions } from '../../operate/wait/wait.ts';
import { uncreated, WorkloadWait } from '../../operate/wait/workload.ts';
import type { Session } from './session.ts';
import { StatusLines } from './status-lines.ts';

interface Options extends WaitOptions {
  timeout?: number;
  selector?: string;
}

interface Entry {
  /** As it was given. */
  name: string;
  wait: Wait | WorkloadWait;
  lines: StatusLines;
  last?: Report;
  done?: true;
  failure?: Error;
}

export async function status(session: Session, names: string[], options: Options): Promise<void> {
  const { selector, timeout } = options;
  // The form of the output follows the command line, so that it does not change with how many Rollouts match.
  const several = selector !== undefined || names.length > 1;
  let entries: Entry[] | undefined;
  const enter = (name: string): Entry => {
    const workload = workloadNamed(session.cluster.namespace, name);
    const wait = workload ? new WorkloadWait(workload, options) : new Wait(session.ref(ROLLOUT, name), options);
    return { name, wait, lines: new StatusLines(session, several ? `${name}: ` : '') };
  };
  const read = async (reader: Reader): Promise<[Entry, Reading | Refusal | undefined][]> => {
    entries ??= [...new Set(selector === undefined ? names : await selected(session, selector))].map(enter);
    const source = selector === undefined ? reader : withOneWatch(reader);
    const open = entries.filter(({ done }) => !done);
    return Promise.all(open.map(async (entry) => [entry, await entry.wait.read(source)]));
  };
  const end = (entry: Entry, failure: Error | undefined): void => {
    Object.assign(entry, { done: true, failure });
    if (failure && several) entry.lines.fail(failure.message);
  };

  for await (const readings of session.results(read, { timeoutMs: timeout })) {
    for (const [entry, reading] of readings) {
      if (reading instanceof Refusal && !entry.last?.summary) {
        end(entry, reading);
        continue;
      }
      entry.last = reading ? entry.wait.report(reading) : uncreated(entry.wait.ref);
      entry.lines.tell(entry.last);
      const { ending } = entry.last;
      if (ending) end(entry, isSuccess(ending) ? undefined : new Error(ending.detail));
    }
    if (entries?.every(({ done }) => done)) break;
  }
  if (!entries?.some(({ last, done }) => last || done))
    throw new Error('The cluster had not answered when the wait ended.');
  for (const entry of entries.filter(({ done }) => !done)) end(entry, unfinished(session, entry.last ?? {}, options));

  const failed = entries.filter(({ failure }) => failure);
  if (failed.length === 0) return;
  if (!several) throw failed[0]?.failure;
  throw new Error(`${failed.length} of ${entries.length} failed: ${failed.map(({ name }) => name).join(', ')}.`);
}

/** The Rollouts that match as the wait begins. */
async function selected({ cluster }: Session, selector: string): Promise<string[]> {
  const { namespace } = cluster;
  const rollouts = await readAll(cluster, ROLLOUT, { namespace, selector: parseSelector(selector) });
  if (rollouts.length > 0) return rollouts.map(({ metadata }) => metadata.name).sort();
  const nothing = `No Rollout in namespace ${JSON.stringify(namespace)} has the labels ${JSON.stringify(selector)}.`;
  throw new Error(`${nothing} Check --selector, --namespace and --context.`);
}

/** Finds every Rollout in one list of the namespace. A list by label would take a label's removal for a deletion. */
function withOneWatch(reader: Reader): Reader {
  let rollouts: Promise<Map<string, KubeObject>> | undefined;
  return {
    list: (kind, scope) => reader.list(kind, scope),
    async get<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
      if (ref.kind !== ROLLOUT) return reader.get<T>(ref);
      rollouts ??= readAll(reader, ROLLOUT, { namespace: ref.namespace }).then(
        (items) => new Map(items.map((item) => [item.metadata.name, item])),
      );
      return (await rollouts).get(ref.name) as T | undefined;
    },
  };
}

/** One look at an update that is under way is no failure, unless it was asked for a revision or a state that is not there. */
function unfinished(session: Session, report: Report, { until }: Options): Error | undefined {
  if (report.uncreated) return new Error(notCreated(report.uncreated));
  const { summary, awaited } = report;
  const why = '`serin why` says what it is waiting for.';
  const failure = (text: string): Error => new Error(summary ? causeFirst(summary, text) : text);
  if (session.flags.watch) {
    const ended = `Rollout status watch ${session.interrupted ? 'was interrupted' : 'exceeded timeout'}.`;
    return failure(`${ended} ${awaited ? `It was still waiting for ${awaited}.` : why}`);
  }
  if (awaited) return failure(`It is still waiting for ${awaited}. Leave out --watch=false to wait for that.`);
  return until && failure(`It is not ${until === 'paused' ? 'at a pause that waits for a person' : 'Healthy'}. ${why}`);
}
