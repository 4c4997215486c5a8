// The routes that need a visitor. docs/reference/dashboard.md lists them.

import { type Context, Hono } from 'hono';
import pLimit from 'p-limit';
import { z } from 'zod';
import { desiredReplicas } from '../api/in-place/rollout.ts';
import { type Ref, ROLLOUT } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import { readObject } from '../operate/read.ts';
import { planLive } from '../plan/live.ts';
import type { Visited } from './access/visitor.ts';
import { COMMANDS, commandsAllowed } from './commands.ts';
import type { Dashboard } from './dashboard.ts';
import { freezeRoutes } from './freezes.ts';
import { pageOf } from './live/detail.ts';
import { type Caller, callerIn } from './live/grants.ts';
import { listOf } from './live/rows.ts';
import { Streams } from './live/streams.ts';
import { type Command, NEEDS_SIGN_IN, type Outcome } from './protocol/messages.ts';
import { bodyOf, refusal } from './protocol/refusal.ts';

const ONE = '/rollouts/:namespace/:name';
const MOST_PLANS_WAITING = 8;

const shipment = z.strictObject({ release: z.enum(['good', 'bad', 'crashing', 'unpullable']) });

export function apiRoutes(dashboard: Dashboard): Hono<Visited> {
  const { access, readOnly, demo } = dashboard;
  const { clock, log } = dashboard.tools;
  const api = new Hono<Visited>();
  const streams = new Streams(clock);
  // A plan runs a whole update in this process, so many at once would hold up everybody's streams.
  const planning = pLimit(2);
  // A read-only dashboard asks nobody for an approval.
  const callerFor = (c: Context<Visited>): Caller =>
    readOnly ? async () => undefined : callerIn(c.var.visitor.cluster, clock);
  // Without sign-in, anybody who reaches the port has the kubeconfig's name. The demo's name is nobody's.
  const lacksName = (c: Context<Visited>, command: Command): boolean =>
    COMMANDS[command].isPersonal === true && c.var.visitor.name === null && !demo;

  api.use((c, next) => {
    const visitor = access.visitor(c);
    if (!visitor) throw refusal(401, 'Sign in first.');
    if (readOnly && !['GET', 'HEAD'].includes(c.req.method)) throw refusal(403, 'This dashboard is read-only.');
    c.set('visitor', visitor);
    return next();
  });

  api.get('/rollouts', (c) => streams.serve(c, c.var.visitor, listOf(undefined, callerFor(c), clock)));
  api.get('/rollouts/:namespace', (c) =>
    streams.serve(c, c.var.visitor, listOf(c.req.param('namespace'), callerFor(c), clock)),
  );
  api.get(ONE, (c) => streams.serve(c, c.var.visitor, pageOf(refOf(c), c.var.visitor.cluster, callerFor(c), clock)));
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
  api.get(`${ONE}/commands`, async (c) => {
    const allowed = readOnly ? [] : await commandsAllowed(c.var.visitor, refOf(c));
    return c.json({ allowed: allowed.filter((command) => !lacksName(c, command)) });
  });

  for (const command of Object.keys(COMMANDS) as Command[]) {
    api.post(`${ONE}/commands/${command}`, async (c) => {
      if (lacksName(c, command)) throw refusal(403, NEEDS_SIGN_IN);
      const [{ cluster, name: user }, ref] = [c.var.visitor, refOf(c)];
      const { changed, note } = await COMMANDS[command].run(c, { cluster, ref, clock });
      log.info({ user, command, namespace: ref.namespace, rollout: ref.name, changed }, 'command');
      return c.json<Outcome>({ changed, note });
    });
  }

  api.route('/', freezeRoutes(dashboard));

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
