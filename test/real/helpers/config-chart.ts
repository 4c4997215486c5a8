// A chart with a ConfigMap and a Rollout that takes snapshots of it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { Configured, configMapRef, rolloutWith } from '../../config/configured.ts';
import { binary, helm3 } from '../../rig/binaries.ts';
import type { Child, Rig } from '../../rig/index.ts';
import { service } from '../../scenarios/runner/manifests.ts';
import { placeOn } from './config-venue.ts';
import { helm, helmHome, succeeds } from './pipeline.ts';

export interface ConfigChartOptions {
  settleSeconds?: number;
  /** The pod template has an annotation that changes with the ConfigMap. */
  checksum?: boolean;
  /** Helm applies Services after ConfigMaps and before Rollouts, so these put time between the two. */
  services?: number;
}

export class ConfigChart {
  readonly web: Configured;
  readonly #rig: Rig;
  readonly #program: string;

  /** Installs the image `v1` with the value `blue`. */
  static async install(rig: Rig, major: 3 | 4, options: ConfigChartOptions = {}): Promise<ConfigChart> {
    const web = new Configured(await placeOn(rig), 'web');
    const chart = new ConfigChart(rig, web, await (major === 3 ? helm3() : binary('helm')));
    mkdirSync(`${chart.#folder}/templates`, { recursive: true });
    writeFileSync(`${chart.#folder}/Chart.yaml`, 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
    for (const [index, object] of templatesFor(options).entries())
      writeFileSync(`${chart.#folder}/templates/${index}.yaml`, JSON.stringify(object));
    await succeeds(chart.helm('install', 'web', chart.#folder, '--set=image=v1,value=blue'));
    await web.reaches('Healthy', { 'v1 blue': 2 });
    return chart;
  }

  private constructor(rig: Rig, web: Configured, program: string) {
    this.web = web;
    this.#rig = rig;
    this.#program = program;
  }

  get #folder() {
    return `${helmHome(this.#rig, this.web.place.namespace)}/web`;
  }

  helm(...args: string[]): Child {
    return helm(this.#rig, this.#program, this.web.place.namespace, args);
  }

  upgrade(image: string, value: string, ...flags: string[]): Child {
    return this.helm('upgrade', 'web', this.#folder, `--set=image=${image},value=${value}`, ...flags);
  }
}

function templatesFor({ settleSeconds, checksum, services = 0 }: ConfigChartOptions): object[] {
  const config = { configMaps: 'Snapshot', settleSeconds };
  const rollout: any = rolloutWith('web', [configMapRef('app')], { config }, '{{ .Values.image }}');
  rollout.metadata.annotations = { 'serin.dev/status-format': 'kstatus' };
  if (checksum) rollout.spec.template.metadata.annotations = { 'checksum/config': '{{ sha256sum .Values.value }}' };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: { value: '{{ .Values.value }}' } },
    ...Array.from({ length: services }, (_, index) => service(`web-${index}`)),
    rollout,
  ];
}
