// Ambassador and Emissary divide requests between Mappings that match the same ones. A Mapping's weight is a percentage,
// and those without one share what is left.

import { z } from 'zod';
import { describeRef, type Kind, type Ref } from '../../api/kinds.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import { checkNames, ROUTING, refuseAllButWeights, refuseWeightedTemplates } from '../checks.ts';
import { attempt } from '../faults.ts';
import { canaryName, localRef, newObject, specReader, unusable, type WithSpec } from '../objects.ts';
import { isOrphan } from '../ownership.ts';
import { rejected, statusReader, type Verdict } from '../rejection.ts';
import type { Lookup, Router, Routing, Splitter } from '../router.ts';
import { servicesOf } from '../weights.ts';

/** Where both versions are served, v2 is the stored one, so a copy made in it loses nothing. */
export const MAPPING: Kind = {
  apiVersion: 'getambassador.io/v2',
  kind: 'Mapping',
  plural: 'mappings',
  otherVersions: ['v3alpha1'],
};

const spec = z.object({ service: z.string(), weight: z.int().min(0).max(100).optional() });
const readMapping = specReader(spec);
const readStatus = statusReader(z.object({ state: z.string(), reason: z.string().optional() }));

type Mapping = WithSpec<z.infer<typeof spec>>;

/** The scheme and the name in `[scheme://]name[.namespace][:port]`. It looks ahead for the namespace. */
const ADDRESS = /^(\w+:\/\/)?([^.:]*)(?=\.([^.:]+)|)/;
/** What a canary Mapping gets without a weight, beside a stable one that has none. */
const EVEN = 50;

export const ambassador: Router = {
  name: 'Ambassador',
  configPath: ['ambassador'],
  check: (routing, steps) => [
    ...checkNames([...ROUTING, 'ambassador', 'mappings'], 'Mapping', routing.config.ambassador?.mappings ?? []),
    ...refuseAllButWeights('Ambassador', routing, steps),
    ...refuseWeightedTemplates('a Mapping has only one, and several cannot change together', steps),
  ],
  reads: (routing) => stableRefs(routing).flatMap((ref) => [ref, canaryRef(ref)]),
  read: (routing, lookup, _, onFault) => ({
    splitters: stableRefs(routing).flatMap((ref) => {
      const stable = attempt(onFault, () => readStable(routing, ref, lookup));
      return attempt(onFault, () => splitter(routing, ref, stable, lookup)) ?? [];
    }),
    selectors: [],
  }),
  samples: (routing) =>
    stableRefs(routing).map((ref) => ({
      ref,
      object: newObject(ref, { prefix: `/${ref.name}/`, service: servicesOf(routing).stable }),
    })),
};

function stableRefs(routing: Routing): Ref[] {
  return (routing.config.ambassador?.mappings ?? []).map((name) => localRef(routing, MAPPING, name));
}

function canaryRef(stable: Ref): Ref {
  return { ...stable, name: canaryName(stable.name) };
}

/** Without a usable `stable`, a copy that exists can still lose its weight. */
function splitter(routing: Routing, stableRef: Ref, stable: Mapping | undefined, lookup: Lookup): Splitter | undefined {
  const ref = canaryRef(stableRef);
  const found = lookup(ref);
  const object = found && readMapping(ref, found);
  const { canary } = servicesOf(routing);
  // Argo Rollouts gives its copies no owner.
  const isOurs = (copy: Mapping): boolean =>
    isCopyOf(stableRef, copy) || isOrphan(routing, copy) || serviceOf(copy, ref) === canary;
  if (object && (controllerOf(object) || !isOurs(object))) {
    throw unusable(ref, 'has the name of the canary Mapping but was not made for this Rollout; delete or rename it');
  }
  const present = { ref, object, weights: [object ? (object.spec.weight ?? EVEN) : 0], routes: [] };
  if (!stable) {
    return (
      object && {
        ...present,
        ...rejected(`without a usable ${describeRef(stableRef)} it may take every request, whatever its weight`),
        withSplit: ({ weight }) => ({ ...object, spec: { ...object.spec, weight } }),
      }
    );
  }
  const service = stable.spec.service.replace(ADDRESS, (_, scheme = '') => scheme + canary);
  return {
    ...present,
    ...(verdictOn(ref, object) ?? verdictOn(stableRef, stable)),
    withSplit: ({ weight }) => ({
      ...ownedBy(stable, object ?? newObject(ref, {})),
      spec: { ...stable.spec, service, weight },
    }),
  };
}

/** If either Mapping is inactive, the other takes every request. */
function verdictOn(ref: Ref, mapping: Mapping | undefined): Verdict | undefined {
  const { state, reason } = readStatus(mapping) ?? {};
  return state === 'Inactive' ? rejected(`${describeRef(ref)} is Inactive${reason ? `: ${reason}` : ''}`) : undefined;
}

function readStable(routing: Routing, ref: Ref, lookup: Lookup): Mapping {
  const mapping = readMapping(ref, lookup(ref));
  const { stable } = servicesOf(routing);
  if (serviceOf(mapping, ref) !== stable) {
    throw unusable(ref, `does not lead to the Service "${stable}" in "${ref.namespace}"; name that in spec.service`);
  }
  if (mapping.spec.weight !== undefined) {
    throw unusable(ref, 'has a weight, but must take what the canary leaves; remove spec.weight');
  }
  return mapping;
}

/** Undefined for one in another namespace, whose pods are not the Rollout's. */
function serviceOf({ spec }: Mapping, ref: Ref): string | undefined {
  const [, , name, namespace = ref.namespace] = ADDRESS.exec(spec.service) ?? [];
  return namespace === ref.namespace ? name : undefined;
}

function isCopyOf(stable: Ref, { metadata }: KubeObject): boolean {
  return (metadata.ownerReferences ?? []).some(({ kind, name }) => kind === MAPPING.kind && name === stable.name);
}

/** A Mapping that is left alone takes every request, even at weight 0, so the copy must go when its original does. */
function ownedBy(stable: Mapping, canary: KubeObject): KubeObject {
  const { name, uid = '' } = stable.metadata;
  const ownerReferences = [{ apiVersion: stable.apiVersion ?? MAPPING.apiVersion, kind: MAPPING.kind, name, uid }];
  return { ...canary, metadata: { ...canary.metadata, ownerReferences } };
}
