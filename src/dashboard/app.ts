import { type Context, Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { guards } from './access/guards.ts';
import { problemFor } from './access/problem.ts';
import { apiRoutes } from './api.ts';
import { pageRoutes, shell } from './assets.ts';
import type { Dashboard } from './dashboard.ts';
import type { Session } from './protocol/messages.ts';

export function createApp(dashboard: Dashboard): Hono {
  const { site, access, assets, tools } = dashboard;
  const api = `${site.root}/api/v1`;
  const app = new Hono({ strict: false });

  // Before the guards, since a kubelet asks by the pod's address.
  app.get('/healthz', (c) => c.text('ok'));
  app.use(...guards(site), (c, next) => {
    c.header('cache-control', 'no-store');
    return next();
  });

  app.get(`${api}/session`, (c) => c.json(sessionOf(dashboard, c)));
  app.route(api, access.routes);
  app.route(api, apiRoutes(dashboard));
  app.route(site.root || '/', pageRoutes(site.root, assets));
  app.get('/', (c) => c.redirect(`${site.root}/`));

  const page = shell(site.root, assets);
  app.notFound((c) =>
    c.req.header('accept')?.includes('text/html')
      ? c.html(page, 404)
      : c.json({ error: `There is nothing here. The dashboard is at ${site.root}/.` }, 404),
  );
  app.onError((cause, c) => {
    const { status, error } = problemFor(access.visitor(c), cause);
    if (status >= 500) tools.log.warn({ error }, 'request failed');
    return c.json({ error }, status as ContentfulStatusCode);
  });
  return app;
}

function sessionOf(dashboard: Dashboard, c: Context): Session {
  const { access, cluster, readOnly, demo, namespace, usualNamespace } = dashboard;
  const visitor = access.visitor(c);
  const visit = visitor && { user: visitor.name, cluster, readOnly, demo: Boolean(demo), namespace, usualNamespace };
  return { signIn: access.method, visit: visit ?? null };
}
