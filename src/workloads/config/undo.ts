// An undo cannot put the old content into the original, which other Rollouts may share and a GitOps tool would put right again.
// It leaves an annotation on the Rollout instead, by which an earlier revision's copies stand in for the originals.

import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { UNDO } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import { copiesSchema } from '../../api/schema/config.ts';

const undoSchema = z.object({
  /** The number of the revision that was returned to. */
  revision: z.int(),
  /** The digest of the template that the undo left. Any other template ends it. */
  template: z.string(),
  /** The digest of that revision's template as it was applied, without the defaults that its ReplicaSet adds. It counts as the same. */
  submitted: z.string().optional(),
  copies: copiesSchema,
  /**
   * What the undo stands over: the content that the originals had, named by the copies that it would get. Any other content ends the undo. The controller adds this
   * once its status answers the undo, since the undo's author may not be allowed to read a Secret.
   */
  over: copiesSchema.optional(),
});

export type Undo = z.infer<typeof undoSchema>;

export function undoOf({ metadata }: KubeObject): Undo | undefined {
  return parseAnnotation(undoSchema, metadata.annotations?.[UNDO]);
}
