// The commands that a pipeline waits on: Helm, with the chart that `helm create` makes, and `kubectl rollout status`.
import { mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import { binary, helm3 } from '../../rig/binaries.ts';
import type { Child, Rig } from '../../rig/index.ts';
import { Deployed } from './deployed.ts';

/** Helm 3 looks every 2 s, so this gives it two chances to end too soon. */
const WATCH_MS = 5000;

export async function succeeds(command: Child | Promise<Child>) {
  const { exited, logs } = await command;
  expect((await exited).code, logs()).toBe(0);
}

export async function fails(command: Child, message: RegExp) {
  expect((await command.exited).code, command.logs()).toBe(1);
  expect(command.logs()).toMatch(message);
}

export function keepWaiting(web: Deployed, commands: Child[], ms = WATCH_MS) {
  return web.stays(ms, () => {
    for (const { process, logs } of commands) expect(process.exitCode, `${process.spawnargs}\n${logs()}`).toBeNull();
  });
}

/** Promotes the update, and checks at the end of each command that the promotion has happened. */
export async function succeedOncePromoted(web: Deployed, commands: Child[]) {
  const before = (await web.get(ROLLOUT)).status.stableRS;
  await web.promote();
  await Promise.all(
    commands.map(async (command) => {
      await succeeds(command);
      expect((await web.get(ROLLOUT)).status.stableRS).not.toBe(before);
    }),
  );
}

export async function rolloutStatus({ rig, namespace }: Deployed): Promise<Child> {
  const where = [`--kubeconfig=${rig.kubeconfig}`, `--cache-dir=${rig.sandbox.path('kubectl')}`, '-n', namespace];
  return rig.sandbox.spawn('kubectl', [await binary('kubectl'), ...where, 'rollout', 'status', 'deployment/web']);
}

export function helm(rig: Rig, program: string, namespace: string, args: string[]): Child {
  const folders = ['HELM_CACHE_HOME', 'HELM_CONFIG_HOME', 'HELM_DATA_HOME', 'KUBECACHEDIR'];
  const env = { ...process.env, ...Object.fromEntries(folders.map((name) => [name, helmHome(rig, namespace)])) };
  const where = [`--kubeconfig=${rig.kubeconfig}`, `--namespace=${namespace}`];
  return rig.sandbox.spawn('helm', [program, ...where, ...args], { env });
}

export function helmHome(rig: Rig, namespace: string): string {
  return rig.sandbox.path(`helm-${namespace}`);
}

/** The release `web`, whose images are `nginx:1`, `nginx:2` and so on. */
export class Release {
  readonly web: Deployed;
  readonly #program: string;
  readonly #values: string;

  /** Installs `nginx:1`. The chart's HPA is on, and holds the Deployment at this many replicas. */
  static async install(rig: Rig, major: 3 | 4, replicas: number): Promise<Release> {
    const program = await (major === 3 ? helm3() : binary('helm'));
    const release = new Release(await Deployed.empty(rig), program, replicas);
    mkdirSync(release.#home);
    await succeeds(release.helm('create', release.#chart));
    await succeeds(release.helm('install', 'web', release.#chart, '--wait', `--set=${release.#values},image.tag=1`));
    await release.web.has({ 'nginx:1': replicas });
    await release.web.restsOn('nginx:1');
    return release;
  }

  static async annotated(rig: Rig, major: 3 | 4, replicas: number, canary: string): Promise<Release> {
    const release = await Release.install(rig, major, replicas);
    await release.web.annotate(canary);
    await release.web.isAdopted();
    return release;
  }

  private constructor(web: Deployed, program: string, replicas: number) {
    this.web = web;
    this.#program = program;
    this.#values = `autoscaling.enabled=true,autoscaling.minReplicas=${replicas}`;
  }

  get #home() {
    return helmHome(this.web.rig, this.web.namespace);
  }

  get #chart() {
    return `${this.#home}/web`;
  }

  upgrade(tag: number, ...flags: string[]): Child {
    return this.helm('upgrade', 'web', this.#chart, '--wait', `--set=${this.#values},image.tag=${tag}`, ...flags);
  }

  helm(...args: string[]): Child {
    return helm(this.web.rig, this.#program, this.web.namespace, args);
  }
}
