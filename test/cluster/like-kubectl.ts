// Serin and the real kubectl are given the same kubeconfig and environment, and must do the same.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/cluster/kube/connect.ts';
import { forwardProxy } from '../network/forward-proxy.ts';
import { binary } from '../rig/binaries.ts';
import { kindOf, type Rig } from '../rig/index.ts';
import { SERIN } from '../suite/program.ts';

const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
const V1 = 'client.authentication.k8s.io/v1';
const hasScript = spawnSync('script', ['--version']).status === 0;

/** It saves what it was told, asks for a code if it may, and prints the token. */
const PLUGIN = `
  printf %s "$KUBERNETES_EXEC_INFO" > "$INFO"
  echo "Signing in." >&2
  case $KUBERNETES_EXEC_INFO in *'"interactive":true'*) printf 'Code: ' >&2; read code; [ "$code" = 1234 ] || exit 3;; esac
  printf '{"apiVersion":"${V1}","kind":"ExecCredential","status":{"token":"%s"}}' "$TOKEN"`;

export function describeLikeKubectl(rig: Rig): void {
  let files = 0;
  const admin = () => JSON.parse(readFileSync(rig.kubeconfig, 'utf8'));
  const token = (): string => admin().users[0].user.token;

  function kubeconfig(cluster: object, user: object = { token: token() }) {
    const config = admin();
    Object.assign(config.clusters[0].cluster, cluster);
    config.users[0].user = user;
    return rig.sandbox.write(`like-kubectl-${files++}`, config);
  }

  /** At a terminal, whose output is then in `stdout`, it answers the plugin's prompt. */
  async function run(words: string[], env: object, atTerminal = false) {
    const [command = '', ...args] = atTerminal ? ['script', '-qec', `'${words.join("' '")}'`, '/dev/null'] : words;
    const child = spawn(command, args, { env: { PATH: process.env.PATH, HOME: rig.sandbox.folder, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) child[stream].on('data', (text) => (output[stream] += text));
    if (atTerminal) child.stdout.on('data', () => output.stdout.endsWith('Code: ') && child.stdin.write('1234\n'));
    const [code] = await once(child, 'close');
    return { code, ...output };
  }

  const programs = async () => [
    [await binary('kubectl'), 'get', '--raw=/version'],
    [process.execPath, ...SERIN, 'list', 'rollouts'],
  ];

  async function proxy(credentials?: string) {
    const started = await forwardProxy(rig.controlPlane.port, credentials);
    rig.onStop(started.close);
    return started;
  }

  describe("like kubectl's, the client's proxy", () => {
    // 0.0.0.0 leads to this machine, and yet is no loopback address to the rules.
    test.for<[string, string, object, string | undefined]>([
      ['is HTTPS_PROXY, which alone knows the name', 'api.test', {}, 'variable'],
      ['is none for a range in NO_PROXY', '0.0.0.0', { NO_PROXY: '.svc,0.0.0.0/8' }, undefined],
      ['is kept for another port in NO_PROXY', '0.0.0.0', { NO_PROXY: '0.0.0.0:1' }, 'variable'],
      ['is none for loopback', '127.0.0.1', {}, undefined],
      ['is proxy-url, whatever the variables say', '127.0.0.1', { NO_PROXY: '*' }, 'kubeconfig'],
    ])('%s', async ([, host, env, expected]) => {
      const target = `${host}:${rig.controlPlane.port}`;
      for (const program of await programs()) {
        const proxies = { variable: await proxy('me:a@b'), kubeconfig: await proxy() };
        const KUBECONFIG = kubeconfig({
          server: `https://${target}`,
          'tls-server-name': 'kubernetes.default.svc',
          'proxy-url': expected === 'kubeconfig' ? proxies.kubeconfig.address : undefined,
        });
        const HTTPS_PROXY = `me:a%40b@${proxies.variable.host}`;
        expect(await run(program, { KUBECONFIG, HTTPS_PROXY, ...env })).toMatchObject({ code: 0 });
        const used = Object.entries(proxies).flatMap(([name, { asked }]) => asked.map((line) => `${name} ${line}`));
        expect([...new Set(used)]).toEqual(expected ? [`${expected} CONNECT ${target}`] : []);
      }
    });

    test('is named when it refuses, and its password is not', async () => {
      const { host } = await proxy('me:other');
      const env = { KUBECONFIG: kubeconfig({ server: 'https://api.test' }), HTTPS_PROXY: `http://me:sesame@${host}` };
      const { code, stderr } = await run([process.execPath, ...SERIN, 'list', 'rollouts'], env);
      expect([code, stderr]).toEqual([1, expect.stringContaining('407')]);
      expect(stderr).toContain(
        `the proxy at ${host}, which HTTPS_PROXY names; to go directly, add api.test to NO_PROXY`,
      );
      expect(stderr).not.toContain('sesame');
    });
  });

  describe('like kubectl, the client acts as', () => {
    const whole = {
      as: 'zoë',
      'as-uid': '7',
      'as-groups': ['developers', 'ops, east'],
      'as-user-extra': { scopes: ['view', 'edit'], 'example.com/Team (50%)': ['café'] },
    };

    test.for<[string, () => Record<string, string>, object]>([
      ["the kubeconfig's user, uid, groups and extras", () => ({}), { username: 'zoë', uid: '7' }],
      ['another user, with the same groups', () => ({ as: 'jo' }), { username: 'jo', uid: '7' }],
      ['the same user, with other groups', () => ({ 'as-group': 'qa' }), { groups: ['qa', 'system:authenticated'] }],
      ['the same user, under another token', () => ({ token: token() }), { username: 'zoë' }],
    ])('%s', async ([, flagsOf, expected]) => {
      const [file, flags] = [kubeconfig({}, { token: token(), ...whole }), flagsOf()];
      const written = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
      const theirs = await run([await binary('kubectl'), 'auth', 'whoami', '-ojson', ...written], { KUBECONFIG: file });
      const cluster = await connect({
        kubeconfig: file,
        ...flags,
        asGroup: flags['as-group'] ? [flags['as-group']] : [],
      });
      rig.onStop(() => cluster.close());
      const { status }: any = await cluster.create(kindOf(REVIEW), { ...REVIEW, metadata: { name: '' } });
      expect(status).toEqual(JSON.parse(theirs.stdout).status);
      expect(status.userInfo).toMatchObject(expected);
    });

    test.for([{ 'as-groups': ['ops'] }, { as: 'jo', 'as-groups': 'ops' }])('nobody, given %j', async (user) => {
      const KUBECONFIG = kubeconfig({}, { token: token(), ...user });
      const [theirs, ours] = await Promise.all((await programs()).map((program) => run(program, { KUBECONFIG })));
      expect([theirs?.code, ours?.code]).toEqual([1, 1]);
      expect(ours?.stderr).toMatch(/as-groups.* of user ".*" in kubeconfig /);
    });
  });

  describe("like kubectl's, a credential plugin", () => {
    /** What kubectl and then Serin did. */
    async function signIn(exec: object, { cluster = {}, user = {}, atTerminal = false } = {}) {
      const plugin = { apiVersion: V1, command: 'sh', args: ['-c', PLUGIN], interactiveMode: 'IfAvailable', ...exec };
      const KUBECONFIG = kubeconfig(cluster, { exec: plugin, ...user });
      const each = async (program: string[]) => {
        const INFO = rig.sandbox.write(`info-${files++}`, 'null');
        const outcome = await run(program, { KUBECONFIG, INFO, TOKEN: token() }, atTerminal);
        return { ...outcome, info: JSON.parse(readFileSync(INFO, 'utf8')) };
      };
      const [theirs, ours] = await Promise.all((await programs()).map(each));
      expect([ours?.code, ours?.info]).toEqual([theirs?.code, theirs?.info]);
      return ours;
    }

    test('is told of the cluster under provideClusterInfo, and its standard error is shown', async () => {
      const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop' } }];
      const settings = { 'tls-server-name': 'kubernetes.default.svc', 'proxy-url': (await proxy()).address };
      const cluster = { ...settings, 'disable-compression': true, extensions };
      expect(await signIn({ provideClusterInfo: true }, { cluster })).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('Signing in.'),
        info: { spec: { cluster: { ...settings, config: { audience: 'shop' } }, interactive: false } },
      });
      expect((await signIn({ provideClusterInfo: true }))?.info.spec.cluster).toHaveProperty(
        'certificate-authority-data',
      );
    });

    test.runIf(hasScript).for(['IfAvailable', 'Always', 'Never'])(
      'at a terminal, under %s',
      async (interactiveMode) => {
        const ours = await signIn({ interactiveMode }, { atTerminal: true });
        expect(ours).toMatchObject({ code: 0, info: { spec: { interactive: interactiveMode !== 'Never' } } });
      },
    );

    test.for<[string, object, string]>([
      ['needs a terminal under Always', { interactiveMode: 'Always' }, 'no terminal to prompt at'],
      ['has one of three modes', { interactiveMode: 'Sometimes' }, 'use Never, IfAvailable or Always'],
      ['has its installHint shown', { command: 'absent-plugin', installHint: 'Ask for it.' }, 'not found; Ask for it.'],
    ])('%s', async ([, exec, words]) => {
      expect(await signIn(exec)).toMatchObject({ code: 1, info: null, stderr: expect.stringContaining(words) });
    });

    test('is not run beside a token', async () => {
      expect(await signIn({}, { user: { token: token() } })).toMatchObject({ code: 0, info: null });
    });
  });

  test("unlike kubectl's, the controller's log has nothing that a plugin wrote", async () => {
    const exec = { apiVersion: V1, command: 'sh', args: ['-c', 'echo password=sesame >&2; exit 3'] };
    const flags = [`--kubeconfig=${kubeconfig({}, { exec })}`];
    const controller = rig.sandbox.spawn('controller', [process.execPath, ...SERIN, 'controller', ...flags]);
    await controller.until('it names the plugin', () => controller.logs().includes('its plugin ended with 3'));
    await controller.stop();
    expect(controller.logs()).not.toContain('sesame');
  });
}
