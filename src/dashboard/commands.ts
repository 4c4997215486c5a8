import type { Context } from 'hono';
import { z } from 'zod';
import type { Ref } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import { LONGEST_REASON } from '../api/schema/policy-record.ts';
import type { Clock } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import { abort, pause, promote, promoteFull, restart, resume, retry } from '../operate/actions.ts';
import { approve, override } from '../operate/approval.ts';
import type { Result } from '../operate/command.ts';
import { undoFull } from '../operate/full-undo.ts';
import { readObject } from '../operate/read.ts';
import { setImage } from '../operate/template-actions.ts';
import { undo } from '../operate/undo.ts';
import { workloadRef } from '../workloads/referenced.ts';
import type { Visitor } from './access/visitor.ts';
import type { Command } from './protocol/messages.ts';
import { bodyOf } from './protocol/refusal.ts';

interface Order {
  cluster: Cluster;
  ref: Ref;
  clock: Clock;
}

interface Handler {
  /** What it patches, and so which right it takes. */
  patches: 'status' | 'spec' | 'template' | 'revision' | 'revision and status';
  /** It counts because of who gives it, so it is taken only from somebody who has signed in. */
  isPersonal?: true;
  run(c: Context, order: Order): Promise<Result>;
}

function handler<T>(
  patches: Handler['patches'],
  body: z.ZodType<T>,
  run: (order: Order, body: T) => Promise<Result>,
): Handler {
  return { patches, run: async (c, order) => run(order, await bodyOf(c, body)) };
}

function personal<T>(body: z.ZodType<T>, run: (order: Order, body: T) => Promise<Result>): Handler {
  return { ...handler('status', body, run), isPersonal: true };
}

/** Where the page showed the Rollout to be, so that a late click acts on nothing that its owner has not seen. */
const seen = z.strictObject({ place: z.string() });
const maybeSeen = seen.partial();
const withReason = seen.extend({ reason: z.string().trim().min(1, 'say why, for the record').max(LONGEST_REASON) });
const toRevision = maybeSeen.extend({ revision: z.int().positive() });
const toImage = maybeSeen.extend({
  container: z.string().min(1),
  image: z.string().trim().min(1, 'give the name of an image'),
});

export const COMMANDS: Record<Command, Handler> = {
  promote: handler('status', seen, ({ cluster, ref, clock }, { place }) =>
    promote(cluster, ref, place, { askedAt: clock.now(), clock }),
  ),
  promoteFull: handler('status', seen, ({ cluster, ref }, { place }) => promoteFull(cluster, ref, place)),
  abort: handler('status', maybeSeen, ({ cluster, ref }, { place }) => abort(cluster, ref, place)),
  retry: handler('status', maybeSeen, ({ cluster, ref }, { place }) => retry(cluster, ref, place)),
  approve: personal(seen, ({ cluster, ref }, { place }) => approve(cluster, ref, place)),
  override: personal(withReason, ({ cluster, ref }, { reason, place }) => override(cluster, ref, reason, place)),
  pause: handler('spec', maybeSeen, ({ cluster, ref }) => pause(cluster, ref)),
  resume: handler('spec', maybeSeen, ({ cluster, ref }, { place }) => resume(cluster, ref, place)),
  restart: handler('spec', maybeSeen, ({ cluster, ref, clock }, { place }) =>
    restart(cluster, ref, clock.now(), place),
  ),
  undo: handler('revision', toRevision, ({ cluster, ref, clock }, { revision, place }) =>
    undo(cluster, ref, revision, place, clock),
  ),
  undoFull: handler('revision and status', toRevision, ({ cluster, ref, clock }, { revision, place }) =>
    undoFull(cluster, ref, { clock, toRevision: revision, place }),
  ),
  setImage: handler('template', toImage, ({ cluster, ref }, { container, image, place }) =>
    setImage(cluster, ref, new Map([[container, image]]), place),
  ),
};

/** Those that RBAC would let the visitor carry out on this Rollout. */
export async function commandsAllowed(visitor: Visitor, ref: Ref): Promise<Command[]> {
  const rollout = await readObject<Rollout>(visitor.cluster, ref);
  const workload = workloadRef(rollout);
  const [status, spec, template] = await Promise.all([
    visitor.may('patch', ref, 'status'),
    visitor.may('patch', ref),
    workload && visitor.may('patch', workload),
  ]);
  // The configuration is put back by an annotation on the Rollout, wherever the template is.
  const revision = (template ?? spec) && (spec || !rollout.spec.config);
  const may = { status, spec, template: template ?? spec, revision, 'revision and status': revision && status };
  return (Object.keys(COMMANDS) as Command[]).filter((command) => may[COMMANDS[command].patches]);
}
