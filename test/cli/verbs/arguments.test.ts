// Reading and completing arguments. Nothing here connects to a cluster.
import { expect, test } from 'vitest';
import { normalise } from '../../../src/cli/flags/arguments.ts';
import { createProgram } from '../../../src/cli/program.ts';
import { fakeTerminal, serin } from '../in-process.ts';

/** Should a mistake be let through, this stops it. */
const NOWHERE = '--kubeconfig=absent.yaml';

test.for([
  ['-n shop --context prod get ro web', 'get rollout -n shop --context prod web'],
  ['get -w -n=rollout rollout web', 'get rollout -w -n rollout web'],
  ['-n get get rollout get', 'get rollout -n get get'],
  ['--insecure-skip-tls-verify=true promote web --full=false', 'promote --insecure-skip-tls-verify web'],
  ['status web -w=false --timeout=1m', 'status web --no-watch --timeout 1m'],
  ['create -n shop ar -a=url=a=b --name -w=false', 'create analysisrun -n shop -a url=a=b --name -w=false'],
  ['promote -- --full=false', 'promote -- --full=false'],
])('%s is read as %s', ([given, read]) => {
  expect(normalise(createProgram(fakeTerminal().terminal), given.split(' ')).join(' ')).toBe(read);
});

test.for([
  ['-n shop promot web', "unknown command 'promot'"],
  ['promote', "missing required argument 'rollout'"],
  ['promote web api', 'too many arguments'],
  ['promote web --full=maybe', 'unknown option'],
  ['set image web web:2', 'Use the form CONTAINER=IMAGE'],
  ['set image web web=', 'Use the form CONTAINER=IMAGE'],
  ['status web -t soon', 'Use a duration'],
  ['status', 'Name a Rollout'],
  ['status web -l a=b', 'Names cannot be used with -l'],
  ['status --selector=', 'Use a label selector'],
  ['status -l a=b=c', 'Use a label selector'],
  ['status web --image web:', 'Use an image'],
  ['status web --image=', 'Use an image'],
  ['status web --image web:2 --revision 2', 'cannot be used with'],
  ['status web api --revision 2', '--revision takes one name'],
  ['status web --until done', 'Allowed choices are healthy, paused'],
  ['restart web --in=-1s', 'Use a duration'],
  ['undo web --to-revision=1.5', 'Use a whole number'],
  ['approve', "missing required argument 'rollout'"],
  ['override web', "required option '--reason"],
  ['freeze -A', "required option '--reason"],
  ['unfreeze shop', 'too many arguments'],
  ['list exp -o wide', 'Allowed choices are text, json, yaml'],
  ['create ar --from a --from-file b', 'cannot be used with'],
  ['crds', "unknown option '--kubeconfig"],
])('%s is refused', async ([given, message]) => {
  const { code, stdout, stderr } = await serin([NOWHERE, ...given.split(' ')]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain(message);
});

test.for([
  ['re', ['resume', 'retry', 'restart']],
  ['-n shop terminate ', ['analysisrun', 'experiment', 'help']],
  ['promote web --f', ['--full']],
  ['ap', ['approve']],
  ['approve web --p', ['--place']],
  ['freeze --ov', ['--override-group']],
  ['undo web --f', ['--full']],
  ['status web --until ', ['healthy', 'paused']],
  ['why web -o ', ['text', 'json', 'yaml']],
  ['completion ', ['bash', 'zsh', 'fish', 'powershell']],
  ['promote web ', []],
  [`promote ${NOWHERE} `, []],
] as const)('"%s" completes to %j', async ([given, words]) => {
  const { stdout, stderr } = await serin(['__complete', '--', ...given.split(' ')]);
  expect([stdout.match(/^\S+/gm) ?? [], stderr]).toEqual([words, '']);
});

test('version', async () => {
  expect((await serin(['version', '--short'])).stdout).toMatch(/^serin: v\d+\.\d+\.\d+\n$/);
  expect((await serin(['version'])).stdout).toContain(process.version);
});

test.for([
  ['version', '--short'],
  ['completion', 'bash'],
  ['lint', '-f', 'examples/basic-canary.yaml'],
])('%s takes connection flags, and reads no kubeconfig', async (args) => {
  const { code, stderr } = await serin(['--kubeconfig', 'absent.yaml', ...args, '-n', 'shop']);
  expect([code, stderr]).toEqual([0, '']);
});
