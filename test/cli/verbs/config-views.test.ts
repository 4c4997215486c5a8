// What `history`, `why` and `get` say of a Rollout that takes snapshots of its configuration.
import { expect, test } from 'vitest';
import { SECRET } from '../../../src/api/kinds.ts';
import { getRollout } from '../../../src/cli/verbs/get.ts';
import { history } from '../../../src/cli/verbs/history.ts';
import { explain } from '../../../src/cli/verbs/why.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { abort } from '../../../src/operate/actions.ts';
import { undo } from '../../../src/operate/undo.ts';
import type { Bench } from '../../operate/bench.ts';
import {
  APP,
  base64,
  change,
  configured,
  copyOf,
  create,
  DB,
  templateWith,
  without,
} from '../../operate/configured.ts';
import { running } from './embedded.ts';

async function printed(bench: Bench, verb: any, flags = {}) {
  const { stdout, stderr, code } = await running(bench, flags, (session) => verb(session, 'web', {}));
  expect(code, stderr).toBe(0);
  return stdout;
}

const FILE = Array.from({ length: 30 }, (_, i) => `setting${i + 1}: on`);

test('history shows the keys and lines that changed, and nothing of a Secret but its keys', async () => {
  const bench = await configured();
  await change(bench, { 'app.yaml': `${FILE.join('\n')}\n`, OLD: 'x' });
  await bench.cluster.patch(DB, { data: { password: base64('second-secret'), user: base64('somebody') } });
  await change(bench, {
    LEVEL: 'debug\u001b[2J',
    OLD: null,
    'app.yaml': `${FILE.with(24, 'setting25: off').join('\n')}\n`,
  });

  const calls: string[] = [];
  const through = intercept(bench.cluster, ({ verb, kind }, send) => {
    if (/ConfigMap|Secret/.test(kind.kind)) calls.push(`${verb} ${kind.kind}`);
    return send();
  });
  const text = await printed(bench, history, { through });
  expect(text.split('\n\n')[1].split('\n').slice(1)).toEqual([
    '  ~ ConfigMap "app" changed',
    '      ~ LEVEL  info → debug\\u001b[2J',
    '      - OLD  x',
    '      ~ app.yaml',
    '          25 - setting25: on',
    '          25 + setting25: off',
    '  ~ Secret "db" changed',
    '      ~ password',
    '      + user',
  ]);
  expect(calls.sort()).toEqual([...Array(4).fill('get ConfigMap'), 'get Secret', 'get Secret']);

  const json = await printed(bench, history, { output: 'json' });
  expect(JSON.parse(json).revisions[0].changes).toEqual([]);
  expect(JSON.parse(json).revisions[0].config[1].keys).toEqual([
    { key: 'password', change: 'changed' },
    { key: 'user', change: 'added' },
  ]);
  for (const value of ['first-secret', 'second-secret', 'somebody'].flatMap((each) => [each, base64(each)]))
    expect(json).not.toContain(value);
});

test('history names the object, and why it shows no keys', async () => {
  const bench = await configured();
  await bench.cluster.patch(DB, { data: { password: base64('second-secret') } });
  await change(bench, { LEVEL: 'debug' });
  expect(await printed(bench, history, { through: without(bench, ['Secret']) })).toMatch(
    /info → debug\n {2}~ Secret "db" changed\n +No keys are shown, since you may not read its copy web-db-/,
  );
  await bench.cluster.delete(await copyOf(bench, bench.rollout.status.stableRS, SECRET));
  expect(await printed(bench, history)).toMatch(/Secret "db" changed\n +No keys are shown, since its copy \S+ is gone/);
});

test.for(['app-7h4g9bkm2c', 'renamed'])('%s is compared with the object that it replaces', async (name) => {
  const bench = await configured();
  await create(bench, { ...APP, name }, { LEVEL: 'debug' });
  await bench.cluster.patch(bench.ref, { spec: { template: templateWith(name) } });
  await bench.pass(60);
  expect(await printed(bench, history)).toContain(`"${name}" changed from "app"\n      ~ LEVEL  info → debug\n`);
  expect((await bench.why()).config).toEqual({ changed: [{ kind: 'ConfigMap', name }], alone: true });
});

test('a large change is cut short, and the copies that have all of it are named', async () => {
  const bench = await configured();
  await change(bench, Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`file${i}`, 'line\n'.repeat(100)])));
  const text = await printed(bench, history);
  expect(text).toMatch(/… and 30 more keys\n +The whole of it is in the ConfigMaps web-app-\w+ and web-app-\w+\./);
  expect(text.match(/\+ line/g)).toHaveLength(200);
});

test('why follows a change of configuration from the apply to the abort and the undo', async () => {
  const bench = await configured();
  await bench.stopController();
  await change(bench, { LEVEL: 'debug' });
  expect(await printed(bench, explain)).toContain('No controller has seen the changed ConfigMap "app" yet.');
  expect(await printed(bench, getRollout)).toMatch(/Status: +◌ Progressing/);

  bench.startController();
  await bench.pass(2);
  expect(await bench.why()).toMatchObject({ state: 'settling', summary: expect.stringContaining('unchanged for 10s') });

  await bench.pass(60);
  expect(await printed(bench, explain)).toContain(
    'Revision 2 differs from the stable only in its configuration: ConfigMap "app".',
  );

  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  expect(await printed(bench, explain)).toMatch(/Put the stable configuration back +serin undo web --to-revision 1/);

  await undo(bench.cluster, bench.ref);
  await bench.pass(60);
  const undone = await bench.why();
  expect(undone).toMatchObject({ state: 'healthy', notes: [expect.stringContaining('and not what is applied')] });
  expect(undone.advice.at(-1)?.command).toEqual(['kubectl', 'annotate', 'rollout', 'web', 'serin.dev/undo-']);
});

test('a new image that settles is not called unseen, and the last abort is still told', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' });
  await abort(bench.cluster, bench.ref);
  await bench.pass(60);
  await bench.ship('web:2', 2);
  expect((await bench.why()).summary).toMatch(/has changed.*The update to revision 2 stays aborted\.$/);
  const view = await bench.view();
  expect(view.message).toMatch(/^waiting for .* to stop changing.*; the last update stays aborted$/);
  expect(view.actions).toContain('abort');
  await bench.pass(60);
  expect((await bench.why()).notes).toEqual([
    'Revision 3 differs from the stable in its template and its configuration: ConfigMap "app".',
  ]);
});

test('why tells of a lost copy beside whatever the update waits for', async () => {
  const bench = await configured();
  await change(bench, { LEVEL: 'debug' });
  await bench.cluster.delete(await copyOf(bench, bench.rollout.status.stableRS));
  await bench.pass(30);
  expect(await bench.why()).toMatchObject({
    state: 'paused',
    notes: [expect.anything(), expect.stringMatching(/^A copy is missing: .*revision 1's copy.*put that content back/)],
  });
});
