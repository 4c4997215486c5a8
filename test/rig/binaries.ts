// Finds the programs that the rig runs, or installs them from conda-forge.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  'kube-controller-manager': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  traefik: 'traefik=3.7',
  prometheus: 'prometheus',
  helm: 'kubernetes-helm',
};

/** Few tests need these, so each is installed by itself when it is first asked for. */
const ON_DEMAND = {
  actionlint: ['actionlint'],
  shellcheck: ['shellcheck'],
  // It does not start without netavark, on which its package does not depend.
  buildah: ['buildah', 'netavark'],
  skopeo: ['skopeo'],
  syft: ['syft'],
};

/** What a base image is made of: Node, the programs that the Dockerfile runs, and a C library. */
const BASE_IMAGE = ['nodejs=26', 'bash', 'coreutils', 'findutils', 'sysroot_linux-64=2.34'];

export type Program = keyof typeof PACKAGES | keyof typeof ON_DEMAND;

const INSTALLERS = ['micromamba', 'mamba', 'conda'];

function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'serin', 'rig');
}

/** Where a program goes that the cache folder lacks. Other tests may be running from that, so it is never changed. */
function annex(program: Program | 'helm3' | 'base-image'): string {
  return `${cacheFolder()}-${program}`;
}

function onPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter);
}

function findIn(folders: (string | undefined)[], name: string): string | undefined {
  return folders.flatMap((folder) => (folder ? [join(folder, name)] : [])).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Each program is looked for by itself: envtest's assets lack the controller manager, and PATH often has only kubectl. */
function find(program: Program): string | undefined {
  const cached = [cacheFolder(), annex(program)].map((folder) => join(folder, 'bin'));
  return findIn([process.env.KUBEBUILDER_ASSETS, ...onPath(), ...cached], program);
}

function findInstaller(): string | undefined {
  return INSTALLERS.map((name) => findIn(onPath(), name)).find(Boolean);
}

/** Why these programs cannot be had, and how to get them. Undefined when they are present or can be installed. */
export function whyMissing(programs: Program[]): string | undefined {
  const missing = programs.filter((program) => !find(program));
  if (missing.length === 0 || findInstaller()) return undefined;
  return (
    `${missing.join(', ')} not found. Put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba, mamba or ` +
    'conda, with which the tests fetch them from conda-forge.'
  );
}

/** The program's path, after installing it if need be. */
export async function binary(program: Program): Promise<string> {
  const installer = findInstaller();
  const isUsual = program in PACKAGES;
  if (installer && isUsual && !find(program)) await install(installer, cacheFolder(), Object.values(PACKAGES));
  if (installer && !find(program))
    await install(installer, annex(program), [{ ...PACKAGES, ...ON_DEMAND }[program]].flat());
  const path = find(program);
  if (path) return path;
  throw new Error(
    whyMissing([program]) ?? `${annex(program)} lacks ${program}. Delete that folder to install it again.`,
  );
}

function findHelm3(): string | undefined {
  return process.env.SERIN_HELM3 || findIn([join(annex('helm3'), 'bin')], 'helm');
}

export function whyNoHelm3(): string | undefined {
  if (findHelm3() || findInstaller()) return undefined;
  return 'Helm 3 not found. Name it in SERIN_HELM3, or install micromamba, mamba or conda, with which the tests fetch it.';
}

/** It has the same file name as Helm 4, so it is kept apart from the other programs. */
export async function helm3(): Promise<string> {
  const installer = findInstaller();
  if (installer && !findHelm3()) await install(installer, annex('helm3'), ['kubernetes-helm=3.19']);
  const path = findHelm3();
  if (path) return path;
  throw new Error(whyNoHelm3() ?? `${annex('helm3')} lacks helm. Delete that folder to install it again.`);
}

export function whyNoBaseImage(): string | undefined {
  if (existsSync(annex('base-image')) || findInstaller()) return undefined;
  return 'The base image is made from conda-forge. Install micromamba, mamba or conda.';
}

/** The folder of a conda environment, from which a base image can be made. */
export async function baseImageFiles(): Promise<string> {
  const installer = findInstaller();
  if (installer) await install(installer, annex('base-image'), BASE_IMAGE);
  return annex('base-image');
}

/** An environment cannot be moved, so each process builds its own and the first to finish links it into place. */
async function install(installer: string, link: string, packages: string[]): Promise<void> {
  if (existsSync(link)) return;
  mkdirSync(dirname(link), { recursive: true });
  const scratch = mkdtempSync(`${link}-`);
  const prefix = join(scratch, 'env');
  try {
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    await promisify(execFile)(installer, [...args, ...new Set(packages)]);
    symlinkSync(prefix, link);
  } catch (error) {
    rmSync(scratch, { recursive: true, force: true });
    if (!existsSync(link)) throw error;
  }
}
