// The workload, Services and routes that a Rollout names, as the controller would read those that are in the files.

import { type Kind, type Ref, ROLLOUT, refKey } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import type { Snapshot } from '../core/model/snapshot.ts';
import { referencesOf } from '../core/observe/references.ts';
import { serviceSelector } from '../core/observe/service.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { DESTINATION_RULE } from '../routers/built-in/istio/settings.ts';
import { type Reading, type Router, type Routing, UnusableObject } from '../routers/router.ts';
import { type ReferencedWorkload, withWorkload } from '../workloads/referenced.ts';
import { type Remark, remark } from './rules.ts';
import { lookUp, lookUpAll, type Subject } from './subject.ts';

const MOST_GUESSES = 10;

/** The Rollout with its workload's template and size, if that is in the files and fit for use. */
export function withItsWorkload(subject: Subject): { rollout: Rollout; remarks: Remark[] } {
  let { rollout } = subject;
  const ref = referencesOf(rollout).workload;
  const manifest = ref && lookUp(subject, ref);
  if (!manifest) return { rollout, remarks: [] };
  const error = attempt(() => {
    rollout = withWorkload(rollout, {
      ref,
      object: asApplied(manifest, ref.namespace) as ReferencedWorkload['object'],
    });
  });
  return { rollout, remarks: error ? [remark('unusable-object', ['spec', 'workloadRef'], error.message)] : [] };
}

export function* checkServices(subject: Subject): Generator<Remark> {
  const { rollout } = subject;
  // The pods' labels are in a workload that is not at hand.
  if (rollout.spec.workloadRef && !rollout.spec.template?.spec) return;
  for (const { backend, ref } of referencesOf(rollout).services) {
    const manifest = lookUp(subject, ref);
    if (!manifest) continue;
    const get: Snapshot['get'] = (wanted) =>
      wanted.kind === ref.kind ? asApplied(manifest, ref.namespace) : undefined;
    const error = attempt(() => serviceSelector({ get }, rollout, backend, ref.name));
    if (error) yield unusable(rollout, manifest, ['spec', 'selector'], error);
  }
}

/** Only within a file, since a folder may hold alternatives. `claims` has the first Rollout to name each Service. */
export function* checkClaims({ manifest, rollout }: Subject, claims: Map<string, string>): Generator<Remark> {
  for (const { ref } of referencesOf(rollout).services) {
    const key = `${refKey(ref)}/${manifest.locate([]).file}`;
    const first = claims.get(key) ?? rollout.metadata.name;
    claims.set(key, first);
    if (first === rollout.metadata.name) continue;
    const cause = `names the Service ${quoted(ref.name)}, as Rollout ${quoted(first)} does`;
    yield remark('unusable-object', ['spec', 'strategy'], `${cause}; give each Rollout Services of its own`);
  }
}

/** The routers' settings must have passed their checks. */
export function* checkRoutes(subject: Subject): Generator<Remark> {
  for (const { router, routing } of referencesOf(subject.rollout).routers) {
    const first = readRoutes(subject, router, routing);
    // Routes name their Services with a namespace, and the Rollout may well be applied in that one.
    const mayMove = first.fault && !metadataOf(subject.manifest).namespace;
    const guesses = mayMove ? namespacesIn(first.fault?.manifest ?? subject.manifest) : [];
    const tries = [first, ...guesses.map((guess) => readRoutes(subject, router, moved(routing, guess)))];
    const { fault, reading } = tries.find((each) => !each.fault) ?? first;
    if (fault) yield fault;
    if (subject.rollout.spec.strategy?.canary?.dynamicStableScale)
      yield* (reading?.stableOnlyRules ?? []).map((rule) => keepsStable(rule, subject.written));
  }
}

function keepsStable(rule: string, { spec }: Rollout): Remark {
  const isWritten = spec.strategy?.canary?.dynamicStableScale;
  const cause = `${isWritten ? '' : 'is on for the autoscaler, but '}has no effect, since ${rule} leads only to the stable, which keeps all its pods for that`;
  const fix = `split that rule between the stable and the canary${isWritten ? ', or remove dynamicStableScale' : ''}`;
  return remark('stable-only-rule', ['spec', 'strategy', 'canary', 'dynamicStableScale'], `${cause}; ${fix}`);
}

/** Samples stand in for what the files lack, and a fault in one of those is nobody's. */
function readRoutes(subject: Subject, router: Router, routing: Routing): { fault?: Remark; reading?: Reading } {
  const { manifest: from, rollout } = subject;
  const given = new Map<string, Manifest>();
  // `routing` may have the Rollout in a namespace that is only a guess, of which the files know nothing.
  const scope = (namespace: string): string =>
    namespace === routing.rollout.metadata.namespace ? namespaceOf(from) : namespace;
  const use = (manifest: Manifest, ref: Ref): KubeObject => {
    given.set(refKey(ref), manifest);
    return asApplied(manifest, ref.namespace);
  };
  const find = (ref: Ref): Manifest | undefined => lookUp(subject, { ...ref, namespace: scope(ref.namespace) });
  const sampleOf = (wanted: Ref): KubeObject | undefined =>
    router.samples(routing).find(({ ref }) => refKey(ref) === refKey(wanted))?.object;
  const lookup = (ref: Ref): KubeObject | undefined => {
    const manifest = find(ref);
    return manifest ? use(manifest, ref) : sampleOf(ref);
  };
  const list = (kind: Kind, namespace: string): KubeObject[] =>
    lookUpAll(subject, kind, scope(namespace)).map((each) =>
      use(each, { kind, namespace, name: metadataOf(each).name }),
    );

  // A VirtualService is read by its DestinationRule's host, which no sample can guess.
  if (router.reads(routing).some((ref) => ref.kind === DESTINATION_RULE && !find(ref))) return {};
  let reading: Reading | undefined;
  const error = attempt(() => {
    reading = router.read(routing, lookup, list);
  });
  const culprit = error && (error.ref.kind === ROLLOUT ? from : given.get(refKey(error.ref)));
  return culprit
    ? { fault: unusable(rollout, culprit, culprit === from ? ['metadata', 'name'] : ['spec'], error) }
    : { reading };
}

function namespacesIn({ object }: Manifest): string[] {
  const mentions = JSON.stringify(object).matchAll(/"(?:namespace":"|host":"[\w-]+\.)([\w-]+)/g);
  return [...new Set([...mentions].flatMap(([, namespace]) => namespace ?? []))].slice(0, MOST_GUESSES);
}

function moved(routing: Routing, namespace: string): Routing {
  return { ...routing, rollout: { ...routing.rollout, metadata: { ...routing.rollout.metadata, namespace } } };
}

function unusable(rollout: Rollout, manifest: Manifest, path: string[], { message }: UnusableObject): Remark {
  const context = `for Rollout ${quoted(rollout.metadata.name)}`;
  return { ...remark('unusable-object', path, `${context}, ${message}`), manifest };
}

function attempt(read: () => unknown): UnusableObject | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof UnusableObject) return error;
    throw error;
  }
}
