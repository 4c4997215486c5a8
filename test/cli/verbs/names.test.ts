// Every way to name an object, with every verb, through the whole command line.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ANALYSIS_RUN, EXPERIMENT, ROLLOUT } from '../../../src/api/kinds.ts';
import { createProgram } from '../../../src/cli/program.ts';
import { intercept, isWrite } from '../../../src/cluster/intercept.ts';
import * as connecting from '../../../src/cluster/kube/connect.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { Bench } from '../../operate/bench.ts';
import { fakeTerminal, serin } from '../in-process.ts';

/** Should a command ever miss the embedded cluster, this keeps it from a real one. */
const NOWHERE = '--kubeconfig=absent.yaml';

const namespace = 'shop';

/** Rollout `release` releases Deployment `web` in place. Every write is refused, so each form meets the same cluster. */
async function start(...others: string[]) {
  const bench = await Bench.inPlace({}, { steps: [{ setWeight: 25 }, { pause: {} }] }, 'release');
  await bench.ship('web:2');
  await bench.stopController();
  const add = (kind, name, rest) =>
    bench.cluster.store.create(kind, { ...kind, metadata: { name, namespace }, ...rest });
  const { workloadRef: _, ...spec } = { ...bench.rollout.spec, ...bench.deployment.spec, strategy: { canary: {} } };
  for (const name of others) add(ROLLOUT, name, { spec: { ...spec, paused: false } });
  add(EXPERIMENT, 'trial', { spec: { templates: [] }, status: { phase: 'Running' } });
  add(ANALYSIS_RUN, 'check', { spec: { metrics: [] } });
  const notifications = { name: 'argo-rollouts-notification-configmap', namespace };
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
  bench.cluster.store.create(configMap, { ...configMap, metadata: notifications });
  const cluster = intercept(bench.cluster, (call, send) =>
    isWrite(call) ? Promise.reject(new ApiError(403, `refused to ${call.verb} a ${call.kind.kind}`)) : send(),
  );
  const connect = vi
    .spyOn(connecting, 'connect')
    .mockResolvedValue({ ...cluster, namespace, close: async () => {} } as any);
  onTestFinished(() => connect.mockRestore());
}

const run = async (line: string) => ({ ...(await serin([NOWHERE, ...line.split(' ')])) });
const said = async (line: string) => {
  const { stdout, stderr } = await run(line);
  return stdout + stderr;
};

const BY_ROLLOUT = ['rollout', 'ro', 'rollouts', 'Rollout', 'rollout.argoproj.io', 'rollouts.v1alpha1.argoproj.io'];
const BY_WORKLOAD = ['deployment', 'deploy', 'deployments', 'deployment.apps', 'deployments.v1.apps'];
const forms = (kinds: string[], name: string) => kinds.flatMap((kind) => [`${kind} ${name}`, `${kind}/${name}`]);
const OF_ROLLOUT = [...forms(BY_ROLLOUT, 'release'), 'rollout -n shop release', ...forms(BY_WORKLOAD, 'web')];

const PATCHES = 'refused to patch a Rollout';

/** Each line, with what shows that it has reached its object when `@` is a bare name. */
const VERBS: [line: string, reached: string][] = [
  ['get @ -o json', '"name": "release"'],
  ['get rollout @ -o json', '"name": "release"'],
  ['status @ --watch=false -o json', '"name": "release"'],
  ['status @ --watch=false --revision 2 -o json', '"name": "release"'],
  ['why @ -o json', '"state": "paused"'],
  ['history @ -o json', '"after": "web:2"'],
  ['set image @ web=web:3', 'refused to patch a Deployment'],
  ['promote @', PATCHES],
  ['pause @', PATCHES],
  ['resume @', "rollout 'release' unchanged"],
  ['abort @', PATCHES],
  ['retry @', "rollout 'release' unchanged"],
  ['retry rollout @', "rollout 'release' unchanged"],
  ['undo @', 'refused to patch a Deployment'],
  ['restart @', PATCHES],
  ['approve @', 'Rollout "release" was not approved'],
  ['override @ --reason urgent', 'Rollout "release" was not overridden'],
  ['eject @', 'not been promoted'],
  ['notifications template notify rollout-paused @', 'shop/release'],
  ['notifications trigger run on-rollout-paused @', 'CONDITION'],
];

test.for(VERBS)('%s takes a name in every form', async ([line, reached]) => {
  await start();
  const bare = await run(line.replace('@', 'release'));
  expect(bare.stdout + bare.stderr).toContain(reached);
  for (const form of OF_ROLLOUT) expect(await run(line.replace('@', form)), form).toEqual(bare);
});

test('plan --live takes a name in every form with a slash', async () => {
  await start();
  const bare = await run('plan --live release -o json');
  expect(bare.stdout).toContain('"name": "release"');
  for (const kind of BY_ROLLOUT) expect(await run(`plan --live ${kind}/release -o json`), kind).toEqual(bare);
});

test('list -o wide adds the reason to the usual columns', async () => {
  await start();
  const [usual, wide] = [await said('list rollouts'), await said('list rollouts -o wide')].map((text) =>
    text.split('\n').map((line) => line.split(/ {2,}/)),
  );
  expect(wide[0]).toEqual([...usual[0], 'NEEDS-PERSON', 'SINCE', 'REASON']);
  const reason = 'Revision 2 is paused at step 2 of 2 until someone promotes it.';
  expect(wide[1]).toEqual([...usual[1], 'yes', expect.stringMatching(/^\d\w+$/), reason]);
});

test('that table has every command that takes a Rollout', () => {
  const below = (command, path: string[]): string[] => [
    ...(command.registeredArguments.some((each) => each.name() === 'rollout') ? [path.join(' ')] : []),
    ...command.commands.flatMap((each) => below(each, [...path, each.name()])),
  ];
  const commands = below(createProgram(fakeTerminal().terminal), []);
  expect(commands).toContain('set image');
  expect(commands.filter((command) => !VERBS.some(([line]) => line.startsWith(`${command} `)))).toEqual([]);
});

test.for([
  ['adopt @', 'web', forms(BY_WORKLOAD, 'web'), 'release'],
  ['get @ -o json', 'experiment trial', forms(['exp', 'experiments.argoproj.io'], 'trial'), '"name": "trial"'],
  ['retry @', 'experiment trial', ['exp/trial', 'experiment exp/trial'], 'xperiment'],
  ['terminate @', 'experiment trial', ['exp/trial'], 'refused to patch a Experiment'],
  ['terminate @', 'ar check', forms(['analysisrun.argoproj.io'], 'check'), 'refused to patch a AnalysisRun'],
  ['list @ -o json', 'rollouts', ['rollouts.argoproj.io'], '"name": "release"'],
  ['status @ -l !tier --watch=false', '-n shop', ['rollouts'], 'release: '],
] as const)('%s takes the other forms of "%s"', async ([line, usual, others, reached]) => {
  await start();
  const expected = await run(line.replace('@', usual));
  expect(expected.stdout + expected.stderr).toContain(reached);
  for (const form of others) expect(await run(line.replace('@', form)), form).toEqual(expected);
});

describe('a Rollout that is named like a kind', () => {
  const unchanged = async (line: string) => (await said(line)).match(/(?<=rollout ')[^']+/g);

  test.for(['rollout', 'experiment', 'deploy', 'help'])('%s is reached by its name', async (name) => {
    await start(name);
    for (const form of [`rollout ${name}`, `rollout/${name}`])
      expect(await said(`get ${form} -o json`), form).toContain(`"name": "${name}"`);
    for (const form of [name, `rollout/${name}`, `ro ${name}`])
      expect(await unchanged(`resume ${form}`), form).toEqual([name]);
    expect(await unchanged(`retry rollout ${name}`)).toEqual([name]);
    expect(await said(`why ${name}`)).toContain(`shop/${name}`);
    expect(await said(`set image ${name} web=web:3`)).toContain(PATCHES);
  });

  test('is one of several names, with a note', async () => {
    await start('rollout', 'deploy');
    expect(await unchanged('resume rollout release')).toEqual(['rollout', 'release']);
    expect(await unchanged('retry rollout deploy release')).toEqual(['deploy', 'release']);
    expect((await run('resume rollout release')).stderr).toContain('a Rollout is named "rollout"');
    expect(await unchanged('resume rollout/release')).toEqual(['release']);
    expect(await unchanged('resume rollout/rollout release')).toEqual(['rollout', 'release']);
  });

  test('need not exist for a kind to go before several names', async () => {
    await start('api');
    expect(await unchanged('resume rollouts api release')).toEqual(['api', 'release']);
    expect(await unchanged('resume deploy web rollout/api')).toEqual(['release', 'api']);
  });
});

test.for([
  ['why service/web', '"service/web" names no Rollout. Use one of NAME, rollout/NAME, deployment/NAME'],
  ['why rollout/', '"rollout/" names no Rollout'],
  ['why rollout/shop/release', 'names no Rollout'],
  ['why deploy/', '"deploy/" names no Deployment'],
  ['resume release exp/trial', '"exp/trial" names no Rollout'],
  ['adopt rollout/release', '"rollout/release" names no workload'],
  ['get experiment rollout/release', 'names no Experiment'],
  ['why rollout release api', 'too many arguments'],
  ['status rollout release api --revision 2', '--revision takes one name'],
  ['status deployment -l tier=web', 'Names cannot be used with -l'],
  ['get rollout', "missing required argument 'rollout'"],
  ['get ar check', "unknown command 'ar'"],
  ['terminate check', 'serin terminate analysisrun NAME'],
])('%s is refused, and does nothing', async ([line, message]) => {
  await start();
  expect(await run(line)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});

test.for([
  ['get ', ['rollout', 'experiment', 'help', 'release', 'deployment/web']],
  ['get r', ['rollout', 'release']],
  ['get exp/', ['exp/trial']],
  ['get deploy ', ['web']],
  ['get release --w', ['--watch']],
  ['terminate ar/', ['ar/check']],
  ['why ro/', ['ro/release']],
  ['why rollout.argoproj.io ', ['release']],
  ['why rollout release ', []],
  ['abort deployment ', ['web']],
  ['abort rollout release ', []],
  ['abort release ', ['deployment/web']],
  ['set image rollout ', ['release']],
  ['set image rollout release ', []],
  ['adopt deploy ', ['web']],
  ['adopt ', ['deployment/web']],
  ['notifications trigger run on-rollout-paused rollout ', ['release']],
] as const)('"%s" completes to %j', async ([given, words]) => {
  await start();
  const { stdout } = await serin(['__complete', '--', NOWHERE, ...given.split(' ')]);
  expect(stdout.match(/^\S+/gm) ?? []).toEqual(words);
});
