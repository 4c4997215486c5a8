import type { z } from 'zod';
import { analysisRunSchema, analysisTemplateSchema, clusterAnalysisTemplateSchema } from './analysis.ts';
import { experimentSchema } from './experiment.ts';
import type { KubeObject } from './objects.ts';
import { rolloutSchema } from './rollout.ts';
import { structuralSchema } from './schema/structural.ts';

const GROUP = 'argoproj.io';

/** A column of `kubectl get`. */
interface Column {
  name: string;
  type: 'integer' | 'string' | 'date';
  jsonPath: string;
  description: string;
}

interface Definition {
  kind: string;
  shortName: string;
  schema: z.ZodType;
  scope?: 'Cluster';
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
    kind: 'Rollout',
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
  { kind: 'AnalysisTemplate', shortName: 'at', schema: analysisTemplateSchema },
  { kind: 'ClusterAnalysisTemplate', shortName: 'cat', schema: clusterAnalysisTemplateSchema, scope: 'Cluster' },
  { kind: 'AnalysisRun', shortName: 'ar', schema: analysisRunSchema, columns: [PHASE] },
  { kind: 'Experiment', shortName: 'exp', schema: experimentSchema, columns: [PHASE] },
];

/** The CustomResourceDefinitions of the five kinds, the Rollout's first. They can replace Argo Rollouts' in place. */
export function crds(): KubeObject[] {
  return DEFINITIONS.map(crd);
}

function crd({ kind, shortName, schema, scope, columns = [], subresources = {} }: Definition): KubeObject {
  const singular = kind.toLowerCase();
  const plural = `${singular}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      names: { kind, listKind: `${kind}List`, plural, singular, shortNames: [shortName] },
      scope: scope ?? 'Namespaced',
      versions: [
        {
          name: 'v1alpha1',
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
