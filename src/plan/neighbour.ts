import type { Ref } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Manifest } from '../manifests/manifests.ts';

/** An object that a Rollout in files needs. */
export interface Neighbour {
  ref: Ref;
  object: KubeObject;
  /** Undefined for a sample. */
  manifest?: Manifest;
  /** Whether a different object of this name is just as near, in another file or namespace. */
  isDisputed?: boolean;
}
