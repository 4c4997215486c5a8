// The identity of a pod template, which must outlast upgrades of Serin and of Kubernetes.

import { createHash } from 'node:crypto';
import { POD_HASH } from '../api/labels.ts';
import { memoise } from '../api/memoise.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { PodTemplate } from '../api/objects.ts';
import { withoutAdditions } from './additions.ts';
import { quantityIn, withoutDefault } from './pod-defaults.ts';
import type { Revision } from './workload.ts';

/** Gives the value to keep for a field of `parent`, or undefined to drop it. */
type Rewrite = (key: string, value: unknown, parent: Record<string, unknown>, parentKey: string) => unknown;

/** Objects that Go clients write out even when they are empty. Others, such as `labelSelector: {}`, mean something. */
const SAME_WHEN_EMPTY = new Set(['metadata', 'labels', 'annotations', 'resources']);

/** Stored on ReplicaSets, so what it gives for a template may never change: a new method takes a new prefix. */
export const templateDigest: (template: PodTemplate) => string = memoise(
  (template) => `v1:${hashOf(template, withoutCrdDefault)}`,
);

/** Equal for templates that differ only in what an API server fills in. Never stored. */
export const normalisedTemplate: (template: PodTemplate) => string = memoise((template) =>
  hashOf(template, withoutDefault),
);

/** Equal for two templates from an API server that Kubernetes takes for the same. Never stored. */
export const storedTemplate: (template: PodTemplate) => string = memoise((template) =>
  hashOf(template, (key, value, _, parentKey) => quantityIn(key, value, parentKey) ?? value),
);

/** Whether the revision was made from this template, as far as that can be told without a digest. */
export function isAlike(revision: Revision, template: PodTemplate): boolean {
  const own = revision.submittedTemplate();
  // Most revisions differ in an image, which is far quicker to see.
  if (!own || firstImageOf(own) !== firstImageOf(template)) return false;
  return normalisedTemplate(own) === normalisedTemplate(withoutAdditions(template));
}

function firstImageOf({ spec }: PodTemplate): unknown {
  return spec?.containers?.[0]?.image || undefined;
}

function hashOf(template: PodTemplate, rewrite: Rewrite): string {
  const text = JSON.stringify(canonical(template, '', rewrite));
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** Argo Rollouts' CRD fills these in and Serin's does not, so the first apply after a change of CRDs takes them out. */
function withoutCrdDefault(key: string, value: unknown, _parent: unknown, parentKey: string): unknown {
  const filledIn =
    (parentKey === 'ports' && key === 'protocol' && value === 'TCP') ||
    (parentKey === 'grpc' && key === 'service' && value === '') ||
    (parentKey === 'fileKeyRef' && key === 'optional' && value === false) ||
    (key === 'name' && value === '');
  return filledIn ? undefined : value;
}

/** Sorts keys, and drops the pod hash label and what passing through a client may add: nulls and empty containers. */
function canonical(value: unknown, name: string, rewrite: Rewrite): unknown {
  if (Array.isArray(value)) return value.map((item) => canonical(item, name, rewrite));
  if (!isRecord(value)) return value;
  const fields = Object.keys(value)
    .sort()
    .filter((key) => !(name === 'labels' && key === POD_HASH))
    .map((key): [string, unknown] => [key, rewrite(key, canonical(value[key], key, rewrite), value, name)]);
  return Object.fromEntries(fields.filter(([key, field]) => !isBlank(key, field)));
}

function isBlank(key: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value == null || (SAME_WHEN_EMPTY.has(key) && isRecord(value) && Object.keys(value).length === 0);
}

export function imagesOf(template: PodTemplate | undefined): string[] {
  // The CRD does not check a template's shape.
  const containers = Array.isArray(template?.spec?.containers) ? template.spec.containers : [];
  return [...new Set(containers.flatMap((container) => (container?.image ? [String(container.image)] : [])))];
}
