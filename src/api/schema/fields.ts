// Building blocks of the schemas. They fix types and required fields only: a fault in meaning is stored, so that the
// controller can explain it in the status. Keys given to `meta` go into the CRD as they are.
import { z } from 'zod';
import { POD_QUANTITIES } from './pod-quantities.ts';

export const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

export const flag = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description);

export const integer = (description: string): z.ZodOptional<z.ZodInt32> => z.int32().optional().describe(description);

export const texts = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(description);

export const textMap = (description: string): z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>> =>
  z.record(z.string(), z.string()).optional().describe(description);

export const timestamp = z.string().meta({ format: 'date-time' });

export const intOrString = z.union([z.int(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });

/** An object whose contents are someone else's to judge. */
export const opaque = z.looseObject({});

export const labelsAndAnnotations = z.object({
  labels: textMap('Labels to add.'),
  annotations: textMap('Annotations to add.'),
});

export const labelSelector = z
  .object({
    matchLabels: textMap('Labels that a pod must have, with these values.'),
    matchExpressions: z
      .array(
        z.object({
          key: z.string().describe('The label to test.'),
          operator: z.string().describe('In, NotIn, Exists or DoesNotExist.'),
          values: texts('The values for In and NotIn. Leave it out for the other operators.'),
        }),
      )
      .optional()
      .describe('Further tests, all of which a pod must pass.'),
  })
  .meta({ 'x-kubernetes-map-type': 'atomic' });

/**
 * Left open, so that the fields of a later Kubernetes reach the pods. A malformed quantity is the one fault in meaning
 * that is refused, since no Go client can read an object that has one. An object that was stored with one can still be written
 * only because of validation ratcheting, which is on by default from Kubernetes 1.30.
 */
export const podTemplate = z.looseObject({
  metadata: z
    .looseObject({ labels: textMap("The pods' labels."), annotations: textMap("The pods' annotations.") })
    .optional()
    .describe("The pods' labels and annotations."),
  spec: opaque.optional().meta({
    description: 'A pod spec, as in a Deployment: see `kubectl explain pod.spec`.',
    properties: POD_QUANTITIES,
  }),
});

/** The fields that every object has. The API server owns their schema. */
export const objectFields = {
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  metadata: z.object({}).optional(),
};
