import type { Kind, Ref } from '../../api/kinds.ts';
import { ApiError } from '../port.ts';

/** Without a namespace: the objects of every namespace, or those of a kind that has none. */
export function collectionPath({ apiVersion, plural }: Kind, namespace?: string): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  return pathOf([root, ...apiVersion.split('/'), ...(namespace ? ['namespaces', namespace] : []), plural]);
}

export function objectPath({ kind, namespace, name }: Ref, subresource?: string): string {
  return collectionPath(kind, namespace) + pathOf(subresource ? [name, subresource] : [name]);
}

function pathOf(segments: string[]): string {
  return segments.map((segment) => `/${encodeSegment(segment)}`).join('');
}

/** The server decodes a path before it splits it, so even encoded, "web/status" or ".." would address something else. */
function encodeSegment(segment: string): string {
  if (/^\.{0,2}$|[/%]/.test(segment)) {
    throw new ApiError(404, `Nothing in Kubernetes can be named ${JSON.stringify(segment)}`);
  }
  return encodeURIComponent(segment);
}
