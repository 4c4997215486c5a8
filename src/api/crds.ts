import type { z } from 'zod';
import { analysisRunSchema, analysisTemplateSchema, clusterAnalysisTemplateSchema } from './analysis.ts';
import { experimentSchema } from './experiment.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  isClusterScoped,
  type Kind,
  ROLLOUT,
  ROLLOUT_POLICY,
} from './kinds.ts';
import type { KubeObject } from './objects.ts';
import { policySchema } from './policy.ts';
import { rolloutSchema } from './rollout.ts';
import { structuralSchema } from './schema/structural.ts';

/** A column of `kubectl get`. */
interface Column {
  name: string;
  type: 'integer' | 'string' | 'date';
  jsonPath: string;
  description: string;
}

interface Definition {
  kind: Kind;
  shortName: string;
  schema: z.ZodType;
  /** Those before Age, which every kind has. */
  columns?: Column[];
  subresources?: object;
}

const AGE: Column = {
  name: 'Age',
  type: 'date',
  jsonPath: '.metadata.creationTimestamp',
  description: 'How long ago it was created',
};
const PHASE: Column = { name: 'Status', type: 'string', jsonPath: '.status.phase', description: 'Its phase' };

function podCount(name: string, jsonPath: string, description: string): Column {
  return { name, type: 'integer', jsonPath, description };
}

const DEFINITIONS: Definition[] = [
  {
    kind: ROLLOUT,
    shortName: 'ro',
    schema: rolloutSchema,
    columns: [
      podCount('Desired', '.spec.replicas', 'The pods asked for'),
      podCount('Current', '.status.replicas', 'The pods of all revisions'),
      podCount('Up-to-date', '.status.updatedReplicas', 'The pods of the current revision'),
      podCount('Available', '.status.availableReplicas', 'The pods that have been ready for minReadySeconds'),
    ],
    subresources: {
      status: {},
      scale: {
        specReplicasPath: '.spec.replicas',
        statusReplicasPath: '.status.HPAReplicas',
        labelSelectorPath: '.status.selector',
      },
    },
  },
  { kind: ANALYSIS_TEMPLATE, shortName: 'at', schema: analysisTemplateSchema },
  { kind: CLUSTER_ANALYSIS_TEMPLATE, shortName: 'cat', schema: clusterAnalysisTemplateSchema },
  { kind: ANALYSIS_RUN, shortName: 'ar', schema: analysisRunSchema, columns: [PHASE] },
  { kind: EXPERIMENT, shortName: 'exp', schema: experimentSchema, columns: [PHASE] },
  { kind: ROLLOUT_POLICY, shortName: 'rop', schema: policySchema },
];

/** Serin's CustomResourceDefinitions, the Rollout's first. Those in argoproj.io can replace Argo Rollouts' in place. */
export function crds(): KubeObject[] {
  return DEFINITIONS.map(crd);
}

function crd({ kind: served, shortName, schema, columns = [], subresources = {} }: Definition): KubeObject {
  const { apiVersion, kind, plural } = served;
  const [group, version] = apiVersion.split('/');
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames: [shortName] },
      scope: isClusterScoped(served) ? 'Cluster' : 'Namespaced',
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources,
          additionalPrinterColumns: [...columns, AGE],
          schema: { openAPIV3Schema: structuralSchema(schema) },
        },
      ],
    },
  };
}
