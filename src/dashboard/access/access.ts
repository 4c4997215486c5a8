import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { SignInMethod } from '../protocol/messages.ts';
import { bodyOf } from '../protocol/refusal.ts';
import { type IdentityProvider, oidcRoutes } from './oidc.ts';
import { Sessions } from './sessions.ts';
import type { Site } from './site.ts';
import type { Tools } from './tools.ts';
import type { Admit, Visitor } from './visitor.ts';

/** How the dashboard knows who is asking. */
export interface Access {
  method: SignInMethod;
  /** For signing in and out. */
  routes: Hono;
  visitor(c: Context): Visitor | undefined;
}

const tokenBody = z.object({
  token: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, 'paste the token alone, with no spaces or line breaks in it'),
});

/** Everybody who can reach the dashboard is this one visitor. */
export function withoutSignIn(visitor: Visitor): Access {
  return { method: 'none', routes: new Hono(), visitor: () => visitor };
}

/** By the identity provider if there is one, or else by a Kubernetes token. */
export function withSignIn(site: Site, admit: Admit, provider: IdentityProvider | undefined, tools: Tools): Access {
  const sessions = new Sessions(site, admit, tools);
  const routes = new Hono().delete('/session', (c) => {
    sessions.signOut(c);
    return c.json({});
  });
  if (provider) {
    routes.route('/oidc', oidcRoutes(provider, site, sessions, tools.log));
  } else {
    routes.post('/session', async (c) => {
      const { token } = await bodyOf(c, tokenBody);
      await sessions.signIn(c, async () => async () => token);
      return c.json({});
    });
  }
  const method = provider ? 'oidc' : 'token';
  return { method, routes, visitor: (c) => sessions.visitor(c) };
}
