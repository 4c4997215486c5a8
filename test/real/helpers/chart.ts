// A chart with a routed Rollout, its Services, its route and an analysis that a value can make fail.
import { mkdirSync, writeFileSync } from 'node:fs';
import { binary, helm3 } from '../../rig/binaries.ts';
import { type Child, type Rig, waitFor } from '../../rig/index.ts';
import { App, type AppOptions } from './app.ts';
import { helm, helmHome } from './pipeline.ts';

/** The new pods are ready at the first pause and must get no request there, and have 30% at the second. */
const STEPS = [
  { setCanaryScale: { replicas: 1 } },
  { pause: {} },
  { setCanaryScale: { matchTrafficWeight: true } },
  { setWeight: 30 },
  { pause: {} },
  { analysis: { templates: [{ templateName: 'smoke' }] } },
];

const container = {
  name: 'smoke',
  image: 'smoke',
  command: ['sh', '-c', 'sleep 0 && exit {{ .Values.exit | default 0 }}'],
};
const job = { spec: { backoffLimit: 0, template: { spec: { restartPolicy: 'Never', containers: [container] } } } };
const ANALYSIS = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'AnalysisTemplate',
  metadata: { name: 'smoke' },
  spec: { metrics: [{ name: 'smoke', provider: { job } }] },
};

export class Chart {
  readonly app: App;
  readonly #rig: Rig;
  readonly #program: string;

  static async create(rig: Rig, major: 3 | 4, options: AppOptions, annotations: object = {}): Promise<Chart> {
    const app = await App.unapplied(rig, { ...options, canary: { steps: STEPS, ...options.canary } });
    const chart = new Chart(rig, app, await (major === 3 ? helm3() : binary('helm')));
    const objects = [...app.manifests('{{ .Values.image }}'), ANALYSIS].map((each) =>
      each.kind === 'Rollout' ? { ...each, metadata: { ...each.metadata, annotations } } : each,
    );
    // Without weights the route splits evenly, so it differs from what Serin writes even at rest.
    const documents = objects.map((each) =>
      JSON.stringify(each, (key, value) => (key === 'weight' ? undefined : value)),
    );
    mkdirSync(`${chart.#folder}/templates`, { recursive: true });
    writeFileSync(`${chart.#folder}/Chart.yaml`, 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
    for (const [index, text] of documents.entries()) writeFileSync(`${chart.#folder}/templates/${index}.yaml`, text);
    return chart;
  }

  private constructor(rig: Rig, app: App, program: string) {
    this.app = app;
    this.#rig = rig;
    this.#program = program;
  }

  get #folder() {
    return `${helmHome(this.#rig, this.app.namespace)}/web`;
  }

  helm(...args: string[]): Child {
    return helm(this.#rig, this.#program, this.app.namespace, args);
  }

  /** Runs `helm install`, `upgrade` or `template`. */
  run(verb: string, image: string, ...flags: string[]): Child {
    return this.helm(verb, 'web', this.#folder, `--set=image=${image}`, ...flags);
  }

  pausesAt(image: string, step: 1 | 4) {
    return this.app.until(
      `${image} to pause at step ${step}`,
      ({ spec, status }) =>
        spec.template.spec.containers[0].image === image &&
        status.phase === 'Paused' &&
        status.currentStepIndex === step,
    );
  }

  /** Waits until nothing but this image runs, and Serin has given up the fields of the Services and the route. */
  async restsOn(image: string, phase?: string) {
    await this.app.restsOn(image, phase);
    const kinds = `services,${this.app.options.route}`;
    await waitFor('Serin to give up its fields', async () => {
      const json = await this.#rig.kubectl(
        'get',
        kinds,
        `-n=${this.app.namespace}`,
        '-o=json',
        '--show-managed-fields',
      );
      const entries = JSON.parse(json).items.flatMap(({ metadata }) => metadata.managedFields);
      return entries.every(({ manager, fieldsV1 }) => manager === 'helm' || !('f:spec' in fieldsV1));
    });
  }
}
