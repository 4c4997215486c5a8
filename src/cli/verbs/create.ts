import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  type Kind,
  ROLLOUT,
  refTo,
} from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { counted } from '../../api/words.ts';
import { hasStatus } from '../../cluster/port.ts';
import { readManifests } from '../../manifests/read.ts';
import { readAll } from '../../operate/read.ts';
import { printable } from '../terminal/text.ts';
import { showExperiment, showRollout } from './get.ts';
import type { Session } from './session.ts';

const KINDS = [ROLLOUT, EXPERIMENT, ANALYSIS_RUN, ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE];

interface Found {
  kind: Kind;
  object: KubeObject;
}

/** Reads and checks every file before it creates anything. */
export async function create(session: Session, { filename }: { filename?: string[] }): Promise<void> {
  if (!filename) throw new Error('Pass -f FILE, or use `serin create analysisrun`.');
  const { found, others } = await objectsIn(filename, KINDS);
  const [first] = found;
  if (!first)
    throw new Error(
      `There is no Rollout, Experiment, AnalysisRun or analysis template in ${filename.join(', ').replace(/^-$/, 'standard input')}.`,
    );
  const show = found.length === 1 && { Rollout: showRollout, Experiment: showExperiment }[first.kind.kind];
  if (session.flags.watch && !show) throw new Error('--watch needs files with one Rollout or Experiment, and no more.');
  if (others > 0) session.note(`note: left out ${counted(others, 'object')} of other kinds, which kubectl can create`);
  for (const { kind, object } of found) {
    const created = await createObject(session, kind, object);
    if (session.flags.watch && show) await show(session, refTo(kind, created));
  }
}

export async function objectsIn(files: string[], kinds: Kind[]): Promise<{ found: Found[]; others: number }> {
  const manifests = await readManifests(files);
  const found = manifests.flatMap(({ object }): Found[] => {
    const kind = kinds.find((each) => each.kind === object.kind && each.apiVersion === object.apiVersion);
    const metadata = isRecord(object.metadata) ? object.metadata : {};
    return kind ? [{ kind, object: { ...object, metadata } as unknown as KubeObject }] : [];
  });
  return { found, others: manifests.length - found.length };
}

/** In its own namespace, if it names one. */
export async function createObject(session: Session, kind: Kind, object: KubeObject): Promise<KubeObject> {
  const { cluster, flags } = session;
  const namespace =
    kind === CLUSTER_ANALYSIS_TEMPLATE ? undefined : String(object.metadata.namespace || cluster.namespace);
  const created = await cluster
    .create(kind, { ...object, metadata: { ...object.metadata, namespace } })
    .catch(async (error) => {
      // It is the CRD or the namespace that is missing, and a list fails only for the first.
      if (hasStatus(error, 404)) await readAll(cluster, kind, { namespace });
      throw error;
    });
  const { name } = created.metadata;
  const line = `${kind.kind.toLowerCase()}.argoproj.io/${name} created`;
  session.print({ kind: kind.kind, name, namespace, changed: true }, () => [printable(line)]);
  if (namespace && flags.namespace && namespace !== flags.namespace)
    session.note(`note: it is in namespace ${namespace}, which its file names`);
  return created;
}
