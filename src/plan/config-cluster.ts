// The originals and copies of a Rollout in a cluster. Each is read by its name, so no other ConfigMap or Secret is.

import { isObjectName } from '../api/checks/names.ts';
import { type ConfigName, configKey, describeConfig, entryFor } from '../api/config.ts';
import { ORIGINALS } from '../api/kinds.ts';
import { COPY } from '../api/labels.ts';
import type { ConfigObject, KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import { copyCreation, copyName, originalRef, outlineOf } from '../workloads/config/copies.ts';
import { snapshottedIn } from '../workloads/config/references.ts';
import { undoOf } from '../workloads/config/undo.ts';
import type { Revision } from '../workloads/workload.ts';
import { assumedContent, type Content, SecretValues } from './config-content.ts';
import { revisionsIn, templateIn } from './config-revisions.ts';
import type { Entry, World } from './world.ts';

type Getter = Pick<Cluster, 'get'>;

/** An original, and the names of its copies that are on record. */
interface Family extends ConfigName {
  /** Only older revisions name it otherwise, and the controller does not read it for those. */
  needsOriginal: boolean;
  copies: string[];
}

/** `world` has the Rollout's workload and ReplicaSets. `unread` are the Secrets that the user may not read, which get stand-ins. */
export async function configOf(cluster: Getter, world: World): Promise<{ entries: Entry[]; unread: ConfigName[] }> {
  const { rollout } = world;
  const revisions = revisionsIn(world);
  const values = new SecretValues();
  const entries: Entry[] = [];
  const unread: ConfigName[] = [];
  for (const family of familiesOf(world, revisions)) {
    const objects = await read(cluster, rollout, family, values);
    if (!objects && family.needsOriginal) unread.push(family);
    const kind = ORIGINALS[family.kind];
    entries.push(...(objects ?? standInsFor(rollout, family, revisions)).map((object) => ({ kind, object })));
  }
  return { entries, unread };
}

function familiesOf(world: World, revisions: Revision[]): Family[] {
  const { spec, status } = world.rollout;
  const withRole = revisions.filter(({ hash }) => hash === status?.stableRS || hash === status?.currentPodHash);
  const templates = [templateIn(world), ...withRole.map((each) => each.submittedTemplate())];
  const named = templates.flatMap((template) => snapshottedIn(template, spec.config));
  const { copies: undone = [], over = [] } = undoOf(world.rollout) ?? {};
  const recorded = revisions.flatMap(({ copies, stableRecord }) => [...copies, ...(stableRecord?.copies ?? [])]);
  const ofStable = status?.serin?.config?.stable?.copies ?? [];
  const copies = [...recorded, ...ofStable, ...undone, ...over].filter(({ copy }) => isObjectName(copy));
  const objects = new Map([...named, ...copies].map((each) => [configKey(each), each]));
  return [...objects.values()].map(({ kind, name }) => ({
    kind,
    name,
    needsOriginal: isObjectName(name) && entryFor(named, { kind, name }) !== undefined,
    copies: [...new Set(copies.filter((each) => each.kind === kind && each.name === name).map(({ copy }) => copy))],
  }));
}

/** Those that exist. Undefined if any is a Secret that the user may not read, since the rest could not be compared with it. */
async function read(
  cluster: Getter,
  rollout: Rollout,
  family: Family,
  values: SecretValues,
): Promise<ConfigObject[] | undefined> {
  const { kind, name, needsOriginal, copies } = family;
  const refs = [...(needsOriginal ? [name] : []), ...copies].map((each) => originalRef(rollout, { kind, name: each }));
  try {
    const objects = await Promise.all(refs.map((ref) => cluster.get<ConfigObject>(ref)));
    return objects.flatMap((object) => {
      if (!object) return [];
      const labels = object.metadata.labels?.[COPY] === undefined ? undefined : { [COPY]: 'true' };
      const metadata = { ...outlineOf(object).metadata, labels };
      return { apiVersion: ORIGINALS[kind].apiVersion, kind, metadata, ...values.withheldFrom(family, object) };
    });
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    if (kind === 'Secret') return undefined;
    throw new Error(
      `${describeConfig(family)} or a copy of it may not be read, and the Rollout takes snapshots of it; ` +
        `ask for get on configmaps in namespace "${rollout.metadata.namespace}"`,
    );
  }
}

/** Each copy is taken to exist and to differ from the others, and the original to be as the controller last copied it. */
function standInsFor(rollout: Rollout, family: Family, revisions: Revision[]): KubeObject[] {
  const { kind, name, needsOriginal, copies } = family;
  const { currentPodHash, serin } = rollout.status ?? {};
  const ofAbsent = copyName(rollout.metadata.name, family, undefined);
  const contentOf = (copy: string | undefined): Content => (copy === ofAbsent ? {} : assumedContent(copy));
  const standIns = copies.flatMap((copy) => {
    const creation = copyCreation(rollout, { kind, name, copy }, undefined);
    return creation.verb === 'create' ? { ...creation.object, ...contentOf(copy) } : [];
  });
  const isAbsent = entryFor(serin?.config?.observed ?? [], family)?.version === '';
  if (!needsOriginal || isAbsent) return standIns;

  const current = revisions.find(({ hash }) => hash === currentPodHash)?.copies ?? [];
  const latest = entryFor(
    [...(undoOf(rollout)?.over ?? []), ...current, ...(serin?.config?.stable?.copies ?? [])],
    family,
  );
  const metadata = { name, namespace: rollout.metadata.namespace };
  return [...standIns, { apiVersion: ORIGINALS[kind].apiVersion, kind, metadata, ...assumedContent(latest?.copy) }];
}
