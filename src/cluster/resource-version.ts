import type { KubeObject } from '../api/objects.ts';

export function versionOf(object: KubeObject): string {
  return object.metadata.resourceVersion ?? '0';
}

/** The versions of one kind are decimal numbers of any length, in the order of the writes. */
export function isAfter(a: string, b: string): boolean {
  return a.length === b.length ? a > b : a.length > b.length;
}
