// The snapshotted ConfigMaps and Secrets of a Rollout in files, and how they differ from those in the files before the change.

import { isObjectName } from '../api/checks/names.ts';
import type { ConfigName } from '../api/config.ts';
import type { Ref } from '../api/kinds.ts';
import type { ConfigObject, PodTemplate } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { catalogOf } from '../manifests/catalog.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { originalRef } from '../workloads/config/copies.ts';
import { snapshottedIn } from '../workloads/config/references.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { configChanges, type Side } from './config-changes.ts';
import { assumedContent, type Content, SecretValues } from './config-content.ts';
import { contentIn, contentProblems } from './config-manifest.ts';
import { fieldsOf } from './loose.ts';
import type { Neighbour } from './neighbour.ts';
import type { ConfigChange, PlacedProblem } from './report.ts';
import { templateOf } from './workload.ts';

/** A Rollout's manifest, among the others that were read with it. */
export interface Written {
  source: Manifest;
  manifests: readonly Manifest[];
}

/** Those that the template names: the user's own where the files hold them, and samples for the rest. */
export function originalsOf(rollout: Rollout, template: PodTemplate | undefined, written: Written): Neighbour[] {
  const values = new SecretValues();
  // The controller is left to report a name that no object can have.
  return snapshottedIn(template, rollout.spec.config)
    .filter(({ name }) => isObjectName(name))
    .map((object) => {
      const ref = originalRef(rollout, object);
      const { manifest, doubt } = catalogOf(written.manifests).resolve(written.source, ref) ?? {};
      const content = manifest ? values.withheldFrom(object, contentIn(manifest)) : assumedContent();
      return { ref, object: objectAt(ref, content), manifest, isDisputed: doubt === 'tie' };
    });
}

export function originalProblems(rollout: Rollout, written: Written): PlacedProblem[] {
  return snapshottedIn(templateIn(written), rollout.spec.config).flatMap((object) => {
    const manifest = manifestOf(written, object);
    return manifest ? contentProblems(manifest, object.kind) : [];
  });
}

/** The changes since the `earlier` files, or else why there is nothing to compare. The Rollout's own objects must be sound. */
export function changesSince(
  earlier: readonly Manifest[],
  rollout: Rollout,
  written: Written,
): { changes?: ConfigChange[]; note?: string } {
  const { name, namespace } = metadataOf(written.source);
  const catalog = catalogOf(earlier);
  const namesakes = catalog.rollouts.filter((each) => {
    const other = metadataOf(each);
    const isNear = !namespace || !other.namespace || other.namespace === namespace;
    return other.name === name && isNear && !catalog.patches.has(each);
  });
  const [source, rival] = closestInPath(namesakes, written.source);
  if (!source) return { note: 'The files of --from lack this Rollout, so no configuration is compared.' };
  if (rival)
    return { note: 'The files of --from have several Rollouts of this name; pass those of one to compare with.' };
  const former = { source, manifests: earlier };
  const [was, is] = [templateIn(former), templateIn(written)];
  if (!was || !is)
    return { note: "The files of --from lack this Rollout's pod template, so no configuration is compared." };

  const values = new SecretValues();
  const sideOf = (own: Written, template: PodTemplate, other: Written): Side => ({
    template,
    contentOf(object) {
      const ref = originalRef(rollout, object);
      const manifest = manifestOf(own, object);
      // An object that neither set of files holds is kept elsewhere, and is no part of this change.
      if (!manifest) return manifestOf(other, object) ? undefined : objectAt(ref, assumedContent());
      const isSound = contentProblems(manifest, object.kind).length === 0;
      return isSound ? objectAt(ref, values.withheldFrom(object, contentIn(manifest))) : undefined;
    },
  });
  return { changes: configChanges(sideOf(former, was, written), sideOf(written, is, former), rollout.spec.config) };
}

/** In two checkouts of a repository, the same environment's files have paths that end alike. */
function closestInPath(candidates: Manifest[], to: Manifest): Manifest[] {
  const partsOf = (manifest: Manifest): string[] => manifest.locate([]).file.split(/[/\\]/).toReversed();
  const own = partsOf(to);
  const scores = candidates.map((each) =>
    [...partsOf(each), undefined].findIndex((part, i) => !part || part !== own[i]),
  );
  const best = Math.max(...scores);
  return candidates.filter((_, i) => scores[i] === best);
}

/** The Rollout's own, or its workload's. The Rollout need not be valid. */
function templateIn({ source, manifests }: Written): PodTemplate | undefined {
  const rollout = { ...asApplied(source, namespaceOf(source)), spec: fieldsOf(source.object.spec) } as Rollout;
  const ref = workloadRef(rollout);
  const holder = ref ? catalogOf(manifests).resolve(source, ref)?.manifest : source;
  const template = holder && templateOf(asApplied(holder, ''));
  return template && fieldsOf(template);
}

function manifestOf({ source, manifests }: Written, object: ConfigName): Manifest | undefined {
  return catalogOf(manifests).resolve(source, originalRef(asApplied(source, namespaceOf(source)), object))?.manifest;
}

function objectAt({ kind: { apiVersion, kind }, namespace, name }: Ref, content: Content): ConfigObject {
  return { apiVersion, kind, metadata: { name, namespace }, ...content };
}
