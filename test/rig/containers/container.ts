// Runs an image's files as a container, with util-linux alone. It has no cgroup and no seccomp profile.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Child, Sandbox } from '../sandbox.ts';
import type { Image } from './workshop.ts';

export interface ContainerSettings {
  image: Image;
  /** As in a pod's spec. */
  container: any;
  hostname: string;
  /** What the kubelet adds to the image's variables, before the container's own. */
  env: Record<string, string>;
  /** Folders to mount read-only, by their paths in the container. */
  volumes: Record<string, string>;
  networkNamespace: string;
}

export interface Container extends Child {
  /** That of its first process, as this machine sees it. */
  pid(): number;
}

const DEVICES = ['null', 'zero', 'random', 'urandom'];

/** It takes these to enter the root as the image's user, and loses them by doing so. */
const CAPABILITIES_TO_ENTER = '-all,+sys_chroot,+setuid,+setgid';

export function startContainer(sandbox: Sandbox, settings: ContainerSettings): Container {
  const { container, networkNamespace } = settings;
  const script = [...mountsOf(settings), `exec ${entryOf(settings)}`].join(' && ');
  const namespaces = ['nsenter', `--net=${networkNamespace}`, 'unshare', '--mount', '--pid', '--uts', '--fork'];
  const child = sandbox.spawn(container.name, [...namespaces, 'sh', '-c', script]);
  const parent = child.process.pid;
  const pid = () => Number.parseInt(readFileSync(`/proc/${parent}/task/${parent}/children`, 'utf8'), 10);
  return {
    ...child,
    pid,
    // A runtime signals the first process. The one outside only passes on how that ended.
    stop(signal = 'SIGTERM') {
      process.kill(pid(), signal);
      return child.exited;
    },
  };
}

function mountsOf({ image: { root }, container, hostname, volumes }: ContainerSettings): string[] {
  for (const folder of ['/proc', '/dev', ...Object.keys(volumes)]) mkdirSync(join(root, folder), { recursive: true });
  for (const device of DEVICES) writeFileSync(join(root, 'dev', device), '');
  return [
    ['hostname', hostname],
    ['mount', '--bind', container.securityContext?.readOnlyRootFilesystem ? '--read-only' : '--rw', root, root],
    ['mount', '-t', 'proc', 'proc', join(root, 'proc')],
    ...DEVICES.map((device) => ['mount', '--bind', `/dev/${device}`, join(root, 'dev', device)]),
    ...Object.entries(volumes).map(([path, folder]) => ['mount', '--bind', '--read-only', folder, join(root, path)]),
  ].map(quoted);
}

function entryOf({ image: { root, config }, container, hostname, env }: ContainerSettings): string {
  const { allowPrivilegeEscalation, capabilities } = container.securityContext ?? {};
  const [user, group = '0'] = (config.User || '0').split(':');
  const limits = [
    ...(allowPrivilegeEscalation === false ? ['--no-new-privs'] : []),
    ...(capabilities?.drop?.includes('ALL') ? [`--bounding-set=${CAPABILITIES_TO_ENTER}`] : []),
  ];
  const variables = [
    ...(config.Env ?? []),
    ...Object.entries({ HOSTNAME: hostname, HOME: '/', ...env }).map((pair) => pair.join('=')),
    ...(container.env ?? []).map(({ name, value }) => `${name}=${value}`),
  ];
  const place = [`--root=${root}`, `--wd=${config.WorkingDir || '/'}`, `--setuid=${user}`, `--setgid=${group}`];
  // Kubernetes' rule: a command replaces both the entry point and the image's arguments.
  const command = container.command
    ? [...container.command, ...(container.args ?? [])]
    : [...(config.Entrypoint ?? []), ...(container.args ?? config.Cmd ?? [])];
  // The shell looks for unshare, because by then PATH is the image's.
  const enter = `"$(command -v unshare)" ${quoted([...place, '--', ...command])}`;
  return `${quoted(['setpriv', ...limits, 'env', '-i', ...variables])} ${enter}`;
}

function quoted(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}
