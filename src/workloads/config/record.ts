// Which copies a revision's pods get. Its template names the copies, and an annotation says what each stands for.

import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { entryFor } from '../../api/config.ts';
import { CONFIG } from '../../api/labels.ts';
import { memoise } from '../../api/memoise.ts';
import type { Labels, PodTemplate } from '../../api/objects.ts';
import { copiesSchema } from '../../api/schema/config.ts';
import { withConfigNames } from './references.ts';

export type Copy = z.infer<typeof copiesSchema>[number];

const recordSchema = z.object({ copies: copiesSchema, former: copiesSchema.optional() });

export interface Copies {
  copies: readonly Copy[];
  /** Its template names these no longer, but a pod that was made earlier reads them whenever a container restarts. */
  formerCopies: readonly Copy[];
}

export const NO_COPIES: Copies = { copies: [], formerCopies: [] };

export function copiesIn(annotations: Labels): Copies {
  return CONFIG in annotations ? parsed(annotations) : NO_COPIES;
}

const parsed: (annotations: Labels) => Copies = memoise((annotations) => {
  const { copies = [], former = [] } = parseAnnotation(recordSchema, annotations[CONFIG]) ?? {};
  return { copies, formerCopies: former };
});

/** Undefined for a revision that has none. */
export function formatCopies({ copies, formerCopies }: Copies): string | undefined {
  const former = formerCopies.length > 0 ? formerCopies : undefined;
  return copies.length > 0 || former ? JSON.stringify({ copies, former }) : undefined;
}

export function withCopies(template: PodTemplate, copies: readonly Copy[]): PodTemplate {
  return copies.length === 0 ? template : withConfigNames(template, (object) => entryFor(copies, object)?.copy);
}

export function withoutCopies(template: PodTemplate, copies: readonly Copy[]): PodTemplate {
  return withCopies(
    template,
    copies.map(({ kind, name, copy }) => ({ kind, name: copy, copy: name })),
  );
}

export function hasCopy(copies: readonly Copy[], { kind, copy }: Copy): boolean {
  return copies.some((each) => each.kind === kind && each.copy === copy);
}

export function areSameCopies(some: readonly Copy[], others: readonly Copy[]): boolean {
  return some.length === others.length && some.every((each) => hasCopy(others, each));
}
