import { expect, test, vi } from 'vitest';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { serve } from '../../src/dashboard/server.ts';
import { dashboard, rollout } from './harness.ts';

test('it listens on loopback, and takes a body of no stated length up to the limit', async () => {
  const { options, cluster } = dashboard();
  cluster.store.create(ROLLOUT, rollout('web'));
  const { url } = await serve(options);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/rollouts\/$/);
  const send = (text) => {
    const init = { headers: { 'content-type': 'application/json' }, body: new Blob([text]).stream(), duplex: 'half' };
    return fetch(`${url}api/v1/rollouts/shop/web/commands/pause`, { method: 'POST', ...init });
  };
  expect(await (await send('{}')).json()).toEqual({ changed: true });
  expect((await send(' '.repeat(40_000))).status).toBe(413);
});

test('a browser that goes away takes its watches with it', async () => {
  const { options, cluster } = dashboard();
  const watch = vi.spyOn(cluster, 'watch');
  const leaving = new AbortController();
  await fetch(`${(await serve(options)).url}api/v1/rollouts`, { signal: leaving.signal });
  await expect.poll(() => watch.mock.calls.length, { timeout: 30_000 }).toBe(3);
  leaving.abort();
  await expect.poll(() => watch.mock.calls.every(([, { signal }]) => signal.aborted), { timeout: 30_000 }).toBe(true);
});

test('a port that is taken gets one clear line', async () => {
  const { options } = dashboard();
  const port = Number(new URL((await serve(options)).url).port);
  await expect(serve({ ...options, site: { ...options.site, port } })).rejects.toThrow(
    `Cannot listen on port ${port} of 127.0.0.1: it is in use. Choose another with --port.`,
  );
});
