// The routes that freeze and unfreeze a namespace.

import { Hono } from 'hono';
import { z } from 'zod';
import { checkDnsLabel } from '../api/checks/names.ts';
import { POLICY_LIMITS } from '../api/checks/policy.ts';
import { policyVersion } from '../api/policy.ts';
import { freeze, freezeRef, unfreeze } from '../operate/freeze.ts';
import type { Visited, Visitor } from './access/visitor.ts';
import type { Dashboard } from './dashboard.ts';
import { ALL, type FreezeCommand, type Outcome } from './protocol/messages.ts';
import { bodyOf, refusal } from './protocol/refusal.ts';

const COMMANDS = '/namespaces/:namespace/commands';

const toFreeze = z.strictObject({
  reason: z.string().trim().min(1, 'say why updates are frozen').max(POLICY_LIMITS.reasonLength),
  until: z.iso.datetime({ offset: true, error: 'give a time with its zone, such as 2030-12-20T00:00:00Z' }).optional(),
});
const toUnfreeze = z.strictObject({ place: z.string().optional() });

export function freezeRoutes({ tools: { clock, log }, readOnly }: Dashboard): Hono<Visited> {
  const routes = new Hono<Visited>();

  routes.get(COMMANDS, async (c) => {
    const given = c.req.param('namespace');
    const namespace = given === ALL ? '' : checked(given);
    return c.json({ allowed: readOnly ? [] : await commandsAllowed(c.var.visitor, namespace) });
  });

  routes.post(`${COMMANDS}/freeze`, async (c) => {
    const [{ cluster, name: user }, namespace] = [c.var.visitor, checked(c.req.param('namespace'))];
    const { reason, until } = await bodyOf(c, toFreeze);
    const settings = { reason, until: until === undefined ? undefined : Date.parse(until) };
    const { changed, note } = await freeze(cluster, { namespace }, settings, clock.now());
    log.info({ user, command: 'freeze', namespace, changed }, 'command');
    return c.json<Outcome>({ changed, note });
  });

  routes.post(`${COMMANDS}/unfreeze`, async (c) => {
    const [{ cluster, name: user }, namespace] = [c.var.visitor, checked(c.req.param('namespace'))];
    const { place } = await bodyOf(c, toUnfreeze);
    const policy = place === undefined ? undefined : await cluster.get(freezeRef({ namespace }));
    if (policy && policyVersion(policy) !== place)
      throw refusal(409, 'Another freeze has taken the place of that one. Nothing was changed; look at it again.');
    await unfreeze(cluster, { namespace });
    log.info({ user, command: 'unfreeze', namespace, changed: true }, 'command');
    return c.json<Outcome>({ changed: true });
  });
  return routes;
}

function checked(namespace: string): string {
  const [problem] = checkDnsLabel(namespace);
  if (problem) throw refusal(400, `The namespace ${problem.message}.`);
  return namespace;
}

/** Those that RBAC would let the visitor carry out. An empty namespace stands for all of them. */
async function commandsAllowed(visitor: Visitor, namespace: string): Promise<FreezeCommand[]> {
  const ref = freezeRef({ namespace });
  const [reads, creates, deletes] = await Promise.all([
    visitor.may('get', ref),
    // The API server authorises a creation before it knows the name.
    visitor.may('create', { ...ref, name: '' }),
    visitor.may('delete', ref),
  ]);
  return [...(reads && creates ? (['freeze'] as const) : []), ...(reads && deletes ? (['unfreeze'] as const) : [])];
}
