// Plugins on their threads, which start from the built program.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { ANALYSIS_RUN } from '../../src/api/kinds.ts';
import { PluginHost } from '../../src/cli/controller/plugin-host.ts';
import { systemClock as clock } from '../../src/cluster/clock.ts';
import { configOf } from '../../src/plugins/config.ts';
import { loadPlugins } from '../../src/plugins/load.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { Shop } from '../controller/shop.ts';
import { SERIN } from '../suite/program.ts';

const entry = new URL('controller/plugin-thread.js', pathToFileURL(SERIN[0]));
const folder = mkdtempSync(join(tmpdir(), 'serin-host-'));
afterAll(() => rmSync(folder, { recursive: true }));

function entries(key: string, modules: Record<string, string | undefined>) {
  const list = Object.entries(modules).map(([name, text]) => {
    if (text) writeFileSync(join(folder, `${name}.mjs`), text);
    return { name, location: `${name}.mjs` };
  });
  return configOf({ [key]: list }, 'here', folder).entries;
}

function hosted(stallMs?: number) {
  const host = new PluginHost({ entry, stallMs });
  const warn = vi.fn();
  const runtime: any = { clock, log: { ...silentLog, warn } };
  onTestFinished(async () => void (await host.load([], runtime)));
  return { warn, load: (wanted) => host.load(wanted, runtime) };
}

const run = ({ threads }, name, config?) =>
  threads.steps
    .get(name)
    .call('step', { operation: 'Run', task: { config } }, { namespace: 'a', signal: new AbortController().signal });

const COUNTER = `let calls = 0;
export default {
  async run({ config }) {
    if (config === 'exit') process.exit();
    return { phase: 'Running', message: String(++calls) };
  },
};`;

test('a module that fails is left out for the same reason as on the main thread', async () => {
  const wanted = entries('stepPlugins', {
    missing: undefined,
    throws: 'throw new Error("no licence")',
    other: 'export default { measure() {} }',
  });
  const [{ absent }, inProcess] = await Promise.all([hosted().load(wanted), loadPlugins(wanted)]);
  expect(absent[0].reason).toMatch(/missing.mjs could not be imported: Cannot find module/);
  expect(absent.slice(1)).toEqual(inProcess.absent.slice(1));
});

test('a module that loops while it loads is left out, and no other', async () => {
  const plugins = await hosted(500).load(entries('stepPlugins', { loops: 'for (;;);', counter: COUNTER }));
  expect(plugins.absent).toMatchObject([
    { name: 'loops', reason: expect.stringMatching(/loops.mjs could not be imported: .*computed for 0.5s/) },
  ]);
  expect(await run(plugins, 'counter')).toEqual({ phase: 'Running', message: '1' });
});

test('terms share a thread and its state, until one no longer names the plugin', async () => {
  const { load } = hosted();
  const wanted = entries('stepPlugins', { counter: COUNTER });
  const [first, second] = await Promise.all([load(wanted), load(wanted)]);
  const count = async (plugins) => (await run(plugins, 'counter')).message;
  expect([await count(first), await count(second), await count(await load(wanted))]).toEqual(['1', '2', '3']);
  await load([]);
  expect(await count(first)).toBe('1');
});

test('a module that fails to load again is tried anew for a later call', async () => {
  const plugins = await hosted().load(entries('stepPlugins', { changing: COUNTER }));
  entries('stepPlugins', { changing: 'throw new Error("not now")' });
  await expect(run(plugins, 'changing', 'exit')).rejects.toThrow('it exited');
  await expect(run(plugins, 'changing')).rejects.toThrow('could not be imported: not now');
  entries('stepPlugins', { changing: COUNTER });
  await vi.waitFor(async () => expect(await run(plugins, 'changing')).toMatchObject({ message: '1' }), 30_000);
});

test('a step is given frozen copies', async () => {
  const text = 'export default { async run({ config }) { config.n++; } }';
  const plugins = await hosted().load(entries('stepPlugins', { meddles: text }));
  expect(await run(plugins, 'meddles', { n: 1 })).toEqual({
    phase: 'Error',
    message: expect.stringContaining('read only'),
  });
});

// A good call that finds no mark leaves one and never answers, so it can succeed only by being made again.
const METER = `import { existsSync, writeFileSync } from 'node:fs';
export default {
  async measure({ metric }, { secret }) {
    const { mark, fault } = metric.provider.plugin.meter;
    const { token } = await secret('meter', 'run');
    if (fault) while (!existsSync(mark)) await new Promise((resolve) => setTimeout(resolve, 10));
    if (fault === 'loop') for (;;);
    if (fault === 'throw') setTimeout(() => { throw new Error(token); });
    if (!fault && existsSync(mark)) return { type: 'result', result: 7, value: 'by ' + token };
    writeFileSync(mark, '');
    await new Promise(() => {});
  },
};`;

test.for([
  ['loop', /^the worker thread ended: it computed for 0.5s without returning$/],
  ['throw', /^the worker thread ended: an uncaught Error at meter.mjs:\d+$/],
])("a metric plugin's %s is an error of the run that caused it, and of no other", async ([fault, words]) => {
  const { load, warn } = hosted(500);
  const shop = new Shop();
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'meter', namespace: 'a' },
    data: { token: btoa('hunter2') },
  };
  shop.store.create({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' }, secret);
  const mark = join(folder, `${fault}.mark`);
  for (const [name, meter] of Object.entries({ good: { mark }, bad: { mark, fault } })) {
    const metric = {
      name: 'm',
      successCondition: 'result == 7',
      consecutiveErrorLimit: 0,
      provider: { plugin: { meter } },
    };
    shop.create(ANALYSIS_RUN, 'a', name, { metrics: [metric] });
  }
  onTestFinished(shop.start({ plugins: await load(entries('metricProviderPlugins', { meter: METER })) }));
  const statusOf = (name) => shop.store.get<any>({ kind: ANALYSIS_RUN, namespace: 'a', name }).status;
  await vi.waitFor(async () => {
    await shop.clock.advance(1000);
    expect([statusOf('good').phase, statusOf('bad').phase]).toEqual(['Successful', 'Error']);
  }, 50_000);
  expect(statusOf('good').metricResults[0].measurements).toMatchObject([{ phase: 'Successful' }]);
  expect(JSON.stringify(shop.store.list(ANALYSIS_RUN))).not.toContain('hunter2');
  expect(statusOf('bad').metricResults[0].measurements).toMatchObject([{ message: expect.stringMatching(words) }]);
  expect(warn).toHaveBeenCalledWith(
    expect.objectContaining({ plugin: 'meter', calledFor: 'a/bad' }),
    'plugin thread ended',
  );
  expect(JSON.stringify(warn.mock.calls)).not.toContain('hunter2');
});
