// Which tool applies an object, by the marks that such tools leave.

import type { KubeObject } from '../../api/objects.ts';

/** Flux and Argo CD come first, since either may be what runs Helm. */
const MARKS: readonly (readonly [RegExp, source: string])[] = [
  [/^(kustomize|helm)\.toolkit\.fluxcd\.io\/name=/, 'the source that Flux syncs'],
  [/^argocd\.argoproj\.io\/(tracking-id|instance)=/, 'the source that Argo CD syncs'],
  [/^(meta\.helm\.sh\/release-name=|app\.kubernetes\.io\/managed-by=Helm$)/, "the Helm release's chart or values"],
];

/** Where these objects come from, if a tool has marked one. Completes "revert the change in …". */
export function applierOf(objects: readonly (KubeObject | undefined)[]): string | undefined {
  const marks = objects
    .flatMap((object) => Object.entries({ ...object?.metadata.labels, ...object?.metadata.annotations }))
    .map(([key, value]) => `${key}=${value}`);
  return MARKS.find(([mark]) => marks.some((each) => mark.test(each)))?.[1];
}
