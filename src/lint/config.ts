// `spec.config`, beside the ConfigMaps and Secrets that the pod template names.

import { type ConfigName, configKey, describeConfig, entryFor, isSnapshotted } from '../api/config.ts';
import { isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { POD_TEMPLATE } from '../api/kinds.ts';
import type { PodTemplate } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import { MOST_SNAPSHOTS } from '../core/observe/config.ts';
import { shownName, withShownNames } from '../manifests/generated-names.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { identityOf } from '../manifests/patches.ts';
import { fieldsOf, records } from '../plan/loose.ts';
import { originalRef } from '../workloads/config/copies.ts';
import { withoutHashSuffix } from '../workloads/config/pairs.ts';
import { type ConfigReference, configReferencesIn, snapshottedIn } from '../workloads/config/references.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { checksummedBy } from './checksums.ts';
import { respelling } from './guesses.ts';
import { type Remark, type Rule, remark } from './rules.ts';
import { lookUp, type Subject } from './subject.ts';

/** Kubernetes keeps this ConfigMap in every namespace, and it is no chart's. */
const CLUSTER_CA = 'kube-root-ca.crt';
const MOST_NAMED = 3;

/** A pod template, and where it is written. */
interface Pods {
  template: PodTemplate;
  holder: Manifest;
  /** Each object once. */
  named: ConfigName[];
  /** The objects that each checksum annotation may be over, by its key. */
  checksums: Map<string, ConfigName[]>;
}

export function* checkConfig(subject: Subject): Generator<Remark> {
  const pods = podsOf(subject);
  if (!pods) return;
  yield* checkChecksums(subject, pods);
  yield* checkOverrides(subject, pods);
  // Snapshots in place are refused as a whole.
  if (isInPlace(subject.written)) return;
  yield* checkMounts(subject, pods);
  const count = snapshottedIn(pods.template, subject.written.spec.config).length;
  if (count > MOST_SNAPSHOTS) {
    const cause = `takes snapshots of ${count} objects, above the limit of ${MOST_SNAPSHOTS}`;
    yield remark('invalid-spec', ['spec', 'config'], `${cause}; join some, or make them Live`);
  }
}

/** Undefined if the template is in a workload that is not at hand, or not fit for use. */
function podsOf(subject: Subject): Pods | undefined {
  const { template } = subject.rollout.spec;
  const ref = workloadRef(subject.written);
  const holder = ref ? lookUp(subject, ref) : subject.manifest;
  if (!holder || !template?.spec) return undefined;
  const named = [...new Map(configReferencesIn(template).map((each) => [configKey(each), each])).values()];
  const checksums = Object.keys(fieldsOf(template.metadata?.annotations)).map((key): [string, ConfigName[]] => {
    const objects = checksummedBy(key, named).filter(({ name }) => name !== CLUSTER_CA);
    // A chart can take a checksum only of what it renders itself.
    const given = objects.filter((each) => manifestOf(subject, each));
    return [key, given.length > 0 ? given : objects];
  });
  return { template, holder, named, checksums: new Map(checksums) };
}

function* checkChecksums(subject: Subject, pods: Pods): Generator<Remark> {
  const { config } = subject.written.spec;
  for (const [key, objects] of pods.checksums) {
    const path = ['metadata', 'annotations', key];
    const [first] = objects;
    if (first?.kind === 'Secret' && objects.every((each) => isSnapshotted(config, each))) {
      const cause = `looks like a checksum of ${anyOf(objects)}, against which whoever can read pods can test guesses`;
      const fix = 'remove it, since a change to a snapshotted Secret starts an update by itself';
      yield inTemplate(pods, 'checksum-over-secret', path, `${cause}; ${fix}`);
    }
    // Where the key leaves a choice, an object whose mode somebody has chosen is taken to be the one.
    const isChosen =
      config?.configMaps !== undefined || objects.some((each) => entryFor(config?.overrides ?? [], each));
    const changing = objects.filter((each) => changesInPlace(subject, each));
    if (first?.kind !== 'ConfigMap' || isChosen || changing.length === 0) continue;
    const cause =
      `starts an update when ${anyOf(changing)} changes, but the stable's new pods get the new content too, ` +
      'and an abort does not take it back';
    yield inTemplate(pods, 'checksum-without-snapshot', path, `${cause}; ${adviceOnChecksum(subject, changing)}`);
  }
}

function adviceOnChecksum({ manifest, written }: Subject, objects: ConfigName[]): string {
  if (!isInPlace(written)) {
    const name = objects.length === 1 ? objects[0]?.name : undefined;
    return `add ${overrideFor({ kind: 'ConfigMap', name: name ?? 'NAME' })} to the Rollout's spec.config.overrides, or the same with Live to accept it`;
  }
  const acceptance = manifest.annotated ? '--ignore this rule' : "set the Rollout's spec.config.configMaps to Live";
  const otherwise = replacesPods(written) ? '' : ', or use a Rollout whose workloadRef has no mode';
  return (
    `a ${written.spec.workloadRef?.kind} in place cannot have snapshots, so give each content a name of its own and keep the old ConfigMap` +
    `${otherwise}; to accept it, ${acceptance}`
  );
}

function* checkMounts(subject: Subject, pods: Pods): Generator<Remark> {
  const { config } = subject.written.spec;
  // Whoever has the pods replaced at each change does not count on a reload.
  const passed = [...pods.checksums.values()].flatMap((objects) => (objects.length === 1 ? objects : []));
  for (const reference of configReferencesIn(pods.template)) {
    const isByDefault = isSnapshotted(config, reference) && !entryFor(config?.overrides ?? [], reference);
    if (!isByDefault || entryFor(passed, reference) || !changesInPlace(subject, reference)) continue;
    const mountPath = reloadingMountOf(pods.template, reference);
    if (mountPath === undefined) continue;
    passed.push(reference);
    const cause = `${describeConfig(reference)} is snapshotted, so its files in ${quoted(mountPath)} no longer reload`;
    const fix = `add ${overrideFor(reference)} to the Rollout's spec.config.overrides to accept that, or the same with Live if running pods must see a change`;
    yield inTemplate(pods, 'snapshot-stops-reload', reference.path, `${cause}; ${fix}`);
  }
}

/** The kubelet updates no `subPath` mount, and an init container has ended by then, unless it is a sidecar. */
function reloadingMountOf(template: PodTemplate, { path: [, list, index] }: ConfigReference): string | undefined {
  if (list !== 'volumes') return undefined;
  const { volumes, containers, initContainers } = fieldsOf(template.spec);
  const volume = fieldsOf((volumes as unknown[])[Number(index)]);
  const sidecars = records(initContainers).filter(({ restartPolicy }) => restartPolicy === 'Always');
  const mount = [...records(containers), ...sidecars]
    .flatMap(({ volumeMounts }) => records(volumeMounts))
    .find(({ name, subPath, subPathExpr }) => name === volume.name && !subPath && !subPathExpr);
  return typeof mount?.mountPath === 'string' ? mount.mountPath : undefined;
}

function* checkOverrides({ written, catalog }: Subject, { named, holder }: Pods): Generator<Remark> {
  const { overrides = [] } = written.spec.config ?? {};
  // A patch may add the very reference.
  if (overrides.length === 0 || [...catalog.patches].some((each) => identityOf(each) === identityOf(holder))) return;
  for (const [index, override] of overrides.entries()) {
    if (entryFor(named, override)) continue;
    const cause = `the pod template names no ${withShownNames(describeConfig(override))} in env, envFrom or a volume, so this entry has no effect`;
    const path = ['spec', 'config', 'overrides', index, 'name'];
    yield remark('unmatched-override', path, `${cause}; ${adviceOnOverride(override, named)}`);
  }
}

function adviceOnOverride({ kind, name }: ConfigName, named: ConfigName[]): string {
  const namesake = named.find((each) => each.name === name);
  if (namesake) return `did you mean kind: ${namesake.kind}?`;
  const names = named.filter((each) => each.kind === kind).map((each) => each.name);
  const guess = respelling(name, names);
  const renamed = names.find((each) => `-${each}-`.includes(`-${name}-`));
  if (renamed && withoutHashSuffix(renamed) !== renamed) {
    const field = kind === 'Secret' ? 'secrets' : 'configMaps';
    return `Kustomize renames it only in the template, so set spec.config.${field}, or add this field to Kustomize's nameReference`;
  }
  const likely = guess ?? renamed;
  return likely === undefined
    ? 'correct the name, or remove the entry'
    : `did you mean ${quoted(shownName({ kind, name: likely }))}?`;
}

/** One that is immutable, or named by its content, is replaced and never changed. */
function changesInPlace(subject: Subject, object: ConfigName): boolean {
  return withoutHashSuffix(object.name) === object.name && manifestOf(subject, object)?.object.immutable !== true;
}

function manifestOf(subject: Subject, object: ConfigName): Manifest | undefined {
  return lookUp(subject, originalRef(subject.written, object));
}

function inTemplate({ holder }: Pods, rule: Rule, path: Remark['path'], message: string): Remark {
  const root = holder.object.kind === POD_TEMPLATE.kind ? ['template'] : ['spec', 'template'];
  return { ...remark(rule, [...root, ...path], message), manifest: holder };
}

function anyOf(objects: ConfigName[]): string {
  const shown = objects.slice(0, MOST_NAMED).map(describeConfig).map(withShownNames);
  return [...shown, ...(objects.length > MOST_NAMED ? ['another'] : [])].join(' or ');
}

function overrideFor({ kind, name }: ConfigName): string {
  return `{kind: ${kind}, name: ${quoted(name)}, mode: Snapshot}`;
}
