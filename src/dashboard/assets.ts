import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { html } from 'hono/html';

const TYPES = { 'main.js': 'text/javascript', 'main.css': 'text/css', 'icon.svg': 'image/svg+xml' };

/** The built page's files, by name. */
export type Assets = Record<keyof typeof TYPES, string>;

// The same folder from src/ and from dist/.
const BUILT = new URL('../../dist/page/', import.meta.url);

export function readAssets(folder: URL = BUILT): Assets {
  if (!existsSync(folder)) throw new Error("The dashboard's page has not been built. Run: npm run build");
  const read = (name: string): string => readFileSync(new URL(name, folder), 'utf8');
  return { 'main.js': read('main.js'), 'main.css': read('main.css'), 'icon.svg': read('icon.svg') };
}

/** The page's own addresses are those of Argo Rollouts' dashboard, so that links to that one carry over. */
export function pageRoutes(root: string, assets: Assets): Hono {
  const folder = folderOf(assets);
  const routes = new Hono({ strict: false });
  for (const [name, type] of Object.entries(TYPES)) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'max-age=31536000, immutable' };
    routes.get(`${folder}/${name}`, compress(), (c) => c.body(assets[name as keyof Assets], 200, headers));
  }
  const page = shell(root, assets);
  return routes.on('GET', ['/', '/:namespace', '/rollout/:name', '/rollout/:namespace/:name'], (c) => c.html(page));
}

function folderOf(assets: Assets): string {
  return `/assets/${createHash('sha256').update(JSON.stringify(assets)).digest('hex').slice(0, 12)}`;
}

/** Every address has the same HTML, and the script draws what the address names. */
export function shell(root: string, assets: Assets): ReturnType<typeof html> {
  const folder = root + folderOf(assets);
  return html`<!doctype html>
<html lang="en" data-root="${root}">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>Serin</title>
    <link rel="icon" href="${folder}/icon.svg">
    <link rel="stylesheet" href="${folder}/main.css">
    <script type="module" src="${folder}/main.js"></script>
  </head>
  <body>
    <div id="app"></div>
    <noscript>The dashboard needs JavaScript.</noscript>
  </body>
</html>`;
}
