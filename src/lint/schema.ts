// One JSON Schema for Serin's kinds. Editors read it, and lint looks for stray fields with it.
import { z } from 'zod';
import { analysisRunSchema, analysisTemplateSchema, clusterAnalysisTemplateSchema } from '../api/analysis.ts';
import { experimentSchema } from '../api/experiment.ts';
import { ROLLOUT, ROLLOUT_POLICY } from '../api/kinds.ts';
import { policySchema } from '../api/policy.ts';
import { rolloutSchema } from '../api/rollout.ts';
import { PLUGIN_SETTINGS } from '../routers/built-in/index.ts';
import { kubernetesTypes, reference, type Schema } from './kubernetes-types.ts';

export type Definitions = Record<string, Schema>;

/** In a path through a schema, any entry of a list. */
export const EACH = 0;

type Graft = [path: (string | typeof EACH)[], schema: Schema];

const METADATA: Graft = [['metadata'], { ...reference('V1ObjectMeta'), description: 'Its name, labels and so on.' }];
const POD = reference('V1PodTemplateSpec');
const JOB: Graft = [['spec', 'metrics', EACH, 'provider', 'job', 'spec'], reference('V1JobSpec')];
export const PLUGINS = ['spec', 'strategy', 'canary', 'trafficRouting', 'plugins'];
const BUILT_IN = Object.fromEntries(PLUGIN_SETTINGS.map(({ name, schema }) => [name, convert(schema)]));

/** Each kind, with the parts that its CRD leaves open and that are known here. */
const KINDS: Record<string, [z.ZodType, ...Graft[]]> = {
  Rollout: [
    rolloutSchema,
    [['spec', 'template'], POD],
    [PLUGINS, { type: 'object', properties: BUILT_IN, additionalProperties: {} }],
  ],
  AnalysisTemplate: [analysisTemplateSchema, JOB],
  ClusterAnalysisTemplate: [clusterAnalysisTemplateSchema, JOB],
  AnalysisRun: [analysisRunSchema, JOB],
  Experiment: [experimentSchema, [['spec', 'templates', EACH, 'template'], POD]],
  RolloutPolicy: [policySchema],
};

export const KIND_NAMES = Object.keys(KINDS);

export function apiVersionOf(kind: string): string {
  return (kind === ROLLOUT_POLICY.kind ? ROLLOUT_POLICY : ROLLOUT).apiVersion;
}

/** In draft 7, which every editor knows. It says nothing of other kinds, so a file may mix them in. */
export function jsonSchema(): Schema & { definitions: Definitions } {
  const kinds = Object.entries(KINDS).map(([kind, [schema, ...grafts]]) => [
    kind,
    [METADATA, ...grafts].reduce(graft, convert(schema)),
  ]);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Serin',
    allOf: KIND_NAMES.map((kind) => ({
      if: {
        type: 'object',
        properties: { apiVersion: { const: apiVersionOf(kind) }, kind: { const: kind } },
        required: ['apiVersion', 'kind'],
      },
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword
      then: reference(kind),
    })),
    definitions: { ...Object.fromEntries(kinds), ...kubernetesTypes(['V1JobSpec']) },
  };
}

function convert(schema: z.ZodType): Schema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    target: 'draft-7',
    override({ jsonSchema: node }) {
      for (const key of Object.keys(node)) if (key.startsWith('x-kubernetes-')) delete node[key];
    },
  });
  return converted;
}

/** Replaces the schema at a path, but keeps its description. */
function graft(node: Schema, [[step, ...rest], schema]: Graft): Schema {
  if (step === undefined) return { description: node.description, ...schema };
  if (step === EACH) return { ...node, items: graft(node.items as Schema, [rest, schema]) };
  const field = graft(node.properties?.[step] as Schema, [rest, schema]);
  return { ...node, properties: { ...node.properties, [step]: field } };
}

/** What a schema stands for, if it is a reference. */
export function resolved(schema: Schema, definitions: Definitions): Schema {
  return (schema.$ref && definitions[schema.$ref.slice(schema.$ref.lastIndexOf('/') + 1)]) || schema;
}

/** Whether a value has the type that a resolved schema asks for. Its contents are not looked at. */
export function fits(value: unknown, { type, anyOf }: Schema): boolean {
  if (anyOf) return anyOf.some((choice) => fits(value, choice));
  if (type === 'integer') return Number.isInteger(value);
  return type === undefined || type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}
