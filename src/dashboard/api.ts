// The routes that need a visitor. docs/dashboard.md lists them.

import { type Context, Hono } from 'hono';
import pLimit from 'p-limit';
import { z } from 'zod';
import { desiredReplicas } from '../api/in-place/rollout.ts';
import { type Ref, ROLLOUT } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import { readObject } from '../operate/read.ts';
import { planLive } from '../plan/live.ts';
import type { Visitor } from './access/visitor.ts';
import { COMMANDS, commandsAllowed } from './commands.ts';
import type { Dashboard } from './dashboard.ts';
import { pageOf } from './live/detail.ts';
import { listOf } from './live/rows.ts';
import { Streams } from './live/streams.ts';
import type { Outcome } from './protocol/messages.ts';
import { bodyOf, refusal } from './protocol/refusal.ts';

type Visited = { Variables: { visitor: Visitor } };

const ONE = '/rollouts/:namespace/:name';
const MOST_PLANS_WAITING = 8;

const shipment = z.strictObject({ release: z.enum(['good', 'bad', 'crashing', 'unpullable']) });

export function apiRoutes({ access, tools: { clock, log }, readOnly, demo }: Dashboard): Hono<Visited> {
  const api = new Hono<Visited>();
  const streams = new Streams(clock);
  // A plan runs a whole update in this process, so many at once would hold up everybody's streams.
  const planning = pLimit(2);

  api.use((c, next) => {
    const visitor = access.visitor(c);
    if (!visitor) throw refusal(401, 'Sign in first.');
    if (readOnly && !['GET', 'HEAD'].includes(c.req.method)) throw refusal(403, 'This dashboard is read-only.');
    c.set('visitor', visitor);
    return next();
  });

  api.get('/rollouts', (c) => streams.serve(c, c.var.visitor, listOf(undefined)));
  api.get('/rollouts/:namespace', (c) => streams.serve(c, c.var.visitor, listOf(c.req.param('namespace'))));
  api.get(ONE, (c) => streams.serve(c, c.var.visitor, pageOf(refOf(c), c.var.visitor.cluster)));
  api.get(`${ONE}/plan`, async (c) => {
    if (planning.pendingCount >= MOST_PLANS_WAITING) throw refusal(429, 'Too many plans are being made. Try again.');
    return planning(async () => {
      if (c.req.raw.signal.aborted) return c.body(null, 204);
      const [{ cluster }, ref] = [c.var.visitor, refOf(c)];
      // Naming the size spares the plans for the rest of an autoscaler's range.
      const replicas = desiredReplicas(await readObject<Rollout>(cluster, ref));
      return c.json(await planLive(cluster, ref, { now: clock.now(), replicas }));
    });
  });
  api.get(`${ONE}/commands`, async (c) =>
    c.json({ allowed: readOnly ? [] : await commandsAllowed(c.var.visitor, refOf(c)) }),
  );

  for (const [command, { run }] of Object.entries(COMMANDS)) {
    api.post(`${ONE}/commands/${command}`, async (c) => {
      const [{ cluster, name: user }, ref] = [c.var.visitor, refOf(c)];
      const { changed, note } = await run(c, { cluster, ref, clock });
      log.info({ user, command, namespace: ref.namespace, rollout: ref.name, changed }, 'command');
      return c.json<Outcome>({ changed, note });
    });
  }

  if (demo) {
    api.post(`${ONE}/releases`, async (c) => {
      demo.ship(refOf(c), (await bodyOf(c, shipment)).release);
      return c.json<Outcome>({ changed: true });
    });
  }
  return api;
}

function refOf(c: Context): Ref {
  return { kind: ROLLOUT, namespace: c.req.param('namespace') ?? '', name: c.req.param('name') ?? '' };
}
