// Runs buildah and its kin with no engine, and with their settings and storage in a sandbox.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { binary, type Program, whyMissing, whyNoBaseImage } from '../binaries.ts';
import type { Sandbox } from '../sandbox.ts';

/** As root, these programs keep a cache under /var/lib whatever they are told. Their mounts end with the namespace too. */
const APART = ['--mount', 'sh', '-c', 'mount -t tmpfs tmpfs /var/lib && exec "$@" >"$0"'];

/** Why no image can be built and run on this system, if none can. */
export function whyNoImages(programs: Program[]): string | undefined {
  if (process.platform !== 'linux' || process.arch !== 'x64') return "The image's tests need Linux on amd64.";
  const script = 'PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up && setpriv --reuid=1000 nsenter --version';
  const namespaces = ['--mount', '--net', '--pid', '--uts', '--fork'];
  const { status, stderr, error } = spawnSync('unshare', [...namespaces, 'sh', '-c', script], { encoding: 'utf8' });
  if (status === 0) return whyMissing(programs) ?? whyNoBaseImage();
  const cause = error?.message ?? stderr.trim();
  return `The image's tests need root, \`ip\` and util-linux, to make namespaces and to become another user: ${cause}.`;
}

export class Workshop {
  readonly sandbox: Sandbox;
  readonly #env: NodeJS.ProcessEnv;
  #runs = 0;

  /** The commands that it runs find `programs` on PATH. */
  static async open(sandbox: Sandbox, programs: Program[]): Promise<Workshop> {
    for (const folder of ['bin', 'tmp', 'home/.config/containers'])
      mkdirSync(sandbox.path(folder), { recursive: true });
    for (const program of programs) symlinkSync(await binary(program), sandbox.path(`bin/${program}`));

    // Only files are accepted, so no test can pull an image.
    const accepted = { '': [{ type: 'insecureAcceptAnything' }] };
    const transports = { oci: accepted, 'oci-archive': accepted, 'containers-storage': accepted };
    sandbox.write('home/.config/containers/policy.json', { default: [{ type: 'reject' }], transports });
    // Unless it is given limits, buildah raises them to more than a machine may allow.
    const settings = '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n';

    return new Workshop(sandbox, {
      npm_config_userconfig: join(homedir(), '.npmrc'),
      npm_config_cache: join(homedir(), '.npm'),
      ...process.env,
      PATH: [sandbox.path('bin'), process.env.PATH].join(delimiter),
      HOME: sandbox.path('home'),
      TMPDIR: sandbox.path('tmp'),
      BUILDAH_ISOLATION: 'chroot',
      CONTAINERS_CONF: sandbox.write('containers.conf', settings),
      // This is where conda-forge puts netavark.
      CONTAINERS_HELPER_BINARY_DIR: join(realpathSync(await binary('buildah')), '../../lib/podman'),
    });
  }

  private constructor(sandbox: Sandbox, env: NodeJS.ProcessEnv) {
    this.sandbox = sandbox;
    this.#env = env;
  }

  /** Returns its output, and rejects with its `code` and `stderr` when it fails. */
  async run(command: string[], cwd = this.sandbox.folder): Promise<string> {
    const output = this.sandbox.path(`workshop-${++this.#runs}.out`);
    const whole = ['unshare', `--wd=${cwd}`, ...APART, output, ...command];
    const child = this.sandbox.spawn('workshop', whole, { env: this.#env });
    const { code } = await child.exited;
    if (code === 0) return readFileSync(output, 'utf8').trim();
    const stderr = child.logs();
    throw Object.assign(new Error(`${command.join(' ')} ended with ${code}:\n${stderr.slice(-3000)}`), {
      code,
      stderr,
    });
  }

  buildah(...args: string[]): Promise<string> {
    const storage = [`--root=${this.sandbox.path('storage')}`, `--runroot=${this.sandbox.path('run')}`];
    return this.run(['buildah', ...storage, '--storage-driver=vfs', ...args]);
  }

  /** The files and the config of an image. With the vfs driver, a mounted container is a plain folder. */
  async unpack(image: string): Promise<Image> {
    const container = await this.buildah('from', '--quiet', image);
    const { OCIv1 } = JSON.parse(await this.buildah('inspect', container));
    return { root: await this.buildah('mount', container), config: OCIv1.config };
  }
}

export interface Image {
  root: string;
  config: { User?: string; Env?: string[]; Entrypoint?: string[]; Cmd?: string[]; WorkingDir?: string };
}
