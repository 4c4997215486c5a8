// A Rollout's page, when its configuration is part of its revisions.
import { expect, test } from 'vitest';
import { intercept } from '../../src/cluster/intercept.ts';
import { withoutSignIn } from '../../src/dashboard/access/access.ts';
import { owner } from '../../src/dashboard/access/visitor.ts';
import { referToWorkload } from '../cli/verbs/embedded.ts';
import { base64, change, configured, DB, promoted, undoAnnotation } from '../operate/configured.ts';
import { API, dashboard } from './harness.ts';

const PAGE = '/rollouts/shop/web';

const visitedAs = (cluster, may: (...asked: any[]) => Promise<boolean>) => (defaults) => ({
  access: withoutSignIn(owner(cluster, defaults.tools.signal, may)),
});

test('the stream has the keys that changed and no Secret, and each copy is read once and never watched', async () => {
  const bench = await configured();
  const calls: string[] = [];
  const cluster = intercept(bench.cluster, ({ verb, kind }, send) => {
    if (/ConfigMap|Secret/.test(kind.kind)) calls.push(verb);
    return send();
  });
  const { stream, post } = dashboard(
    visitedAs(cluster, async () => true),
    bench.cluster,
  );
  const { events } = await stream(PAGE);
  await bench.cluster.patch(DB, { data: { password: base64('second-secret') } });
  await change(bench, { LEVEL: 'debug' });
  await promoted(bench);

  const { history, view } = events.at(-1).detail;
  expect(history[0].config).toMatchObject([
    { name: 'app', keys: [{ key: 'LEVEL', lines: [{ text: 'info' }, { text: 'debug' }] }] },
    { name: 'db', keys: [{ key: 'password' }] },
  ]);
  expect(events.map(({ detail }) => detail.why.state)).toContain('settling');
  expect(calls).toEqual(['get', 'get', 'get', 'get']);
  for (const value of ['first-secret', 'second-secret'].flatMap((each) => [each, base64(each)]))
    expect(JSON.stringify(events)).not.toContain(value);

  const answer = await post(`${PAGE}/commands/undo`, { revision: 1, place: view.place });
  expect((await answer.json()).note).toContain('had of ConfigMap "app", Secret "db", and not what is applied');
  expect(undoAnnotation(bench).revision).toBe(1);
});

test('a rollback takes the right to patch the Rollout, also when the template is in a workload', async () => {
  const bench = await configured();
  await referToWorkload(bench);
  const may = async (...asked) => JSON.stringify(asked).includes('source');
  const { ask } = dashboard(visitedAs(bench.cluster, may), bench.cluster);
  expect(await (await ask(`${API}${PAGE}/commands`)).json()).toEqual({ allowed: ['setImage'] });
});
