// Updates under continuous requests through Traefik.
import { beforeAll, expect } from 'vitest';
import { describeOnRig, type Rig, type Tally, Traffic, waitFor, whyNoTraffic } from '../../rig/index.ts';
import { TRAEFIK_KINDS } from '../../rig/router-crds.ts';
import { App, type AppOptions } from './app.ts';
import { installGateways } from './routes.ts';

const REQUESTS_PER_SECOND = 20;
const SAMPLE = 200;
// Longer than Traefik's throttle, so that weight given too early always meets a Service with no pods.
const POD_START_MS = 2500;

/** A Rollout whose host is under load. */
export class Loaded {
  readonly app: App;
  /** The canary's percentage of the requests at each pause. */
  readonly splits: { weight: number; measured: number }[] = [];
  readonly #traffic: Traffic;

  constructor(app: App, traffic: Traffic) {
    this.app = app;
    this.#traffic = traffic;
  }

  /** Samples as soon as the Rollout says that it has paused, since that is when a person or an analysis would look. */
  async pausesAt(weight: number, image: string) {
    await this.app.pausesAt(weight);
    const { served } = await this.#traffic.sample(this.app.host, SAMPLE);
    this.splits.push({ weight, measured: (100 * (served[image] ?? 0)) / total(served) });
  }

  /** Waits until a whole sample of requests is answered by this image. */
  async isServedBy(image: string) {
    let served = {};
    const isAlone = async () => {
      ({ served } = await this.#traffic.sample(this.app.host, SAMPLE / 4));
      return Object.keys(served).join() === image;
    };
    const what = async () => `only ${image} to answer, not ${JSON.stringify(served)}\n${await this.app.describe()}`;
    await waitFor(what, isAlone, { intervalMs: 500 });
  }

  /** Goes on sampling after the last other pod has gone, which is when requests would be lost. */
  async restsOn(image: string, phase?: string) {
    await this.app.restsOn(image, phase);
    const { served } = await this.#traffic.sample(this.app.host, SAMPLE / 4);
    expect(Object.keys(served).filter((each) => each !== image)).toEqual([]);
  }
}

export type Story = (loaded: Loaded, rig: Rig) => Promise<void>;
export type Outcome = Tally & Pick<Loaded, 'app' | 'splits'>;
/** Brings up what serves `v1` before the story begins. */
export type Deploy = (rig: Rig, options: AppOptions) => Promise<App>;
export type Play = (options: AppOptions, story: Story, deploy?: Deploy) => Promise<Outcome>;

export function wholeUpdate(image: string): Story {
  return async (loaded) => {
    await loaded.app.update(image);
    for (const weight of loaded.app.options.weights) {
      await loaded.pausesAt(weight, image);
      await loaded.app.promote();
    }
    await loaded.restsOn(image);
  };
}

async function toFirstPause(loaded: Loaded, image: string) {
  await loaded.app.update(image);
  await loaded.pausesAt(loaded.app.options.weights[0] as number, image);
}

export const STORIES: Record<string, Story> = {
  'a whole update': wholeUpdate('v2'),
  async 'an abort'(loaded) {
    await toFirstPause(loaded, 'v2');
    await loaded.app.abort();
    await loaded.restsOn('v1', 'Degraded');
  },
  async 'a full promotion'(loaded) {
    await toFirstPause(loaded, 'v2');
    await loaded.app.promoteFull();
    await loaded.restsOn('v2');
  },
  async 'a second update in the middle of the first'(loaded, rig) {
    await toFirstPause(loaded, 'v2');
    await wholeUpdate('v3')(loaded, rig);
  },
};

/** A suite with Traefik and a controller, both with their default settings. */
export function describeUnderLoad(name: string, body: (play: Play, rig: Rig, traffic: () => Traffic) => void) {
  describeOnRig(name, { routerCrds: TRAEFIK_KINDS, unavailable: whyNoTraffic() }, (rig) => {
    let traffic: Traffic;
    beforeAll(async () => {
      rig.startController();
      await installGateways(rig);
      traffic = await Traffic.start(rig);
    });
    body(
      async (options, story, deploy = App.deploy) => play(rig, traffic, await deploy(rig, options), story),
      rig,
      () => traffic,
    );
  });
}

async function play(rig: Rig, traffic: Traffic, app: App, story: Story): Promise<Outcome> {
  rig.kubelet.set(app.namespace, '*', { startMs: POD_START_MS });
  await waitFor(
    () => `Traefik to serve ${app.host}\n${traffic.logs().slice(-2000)}`,
    async () => (await traffic.sample(app.host, 1)).served.v1,
    { intervalMs: 500 },
  );
  const loaded = new Loaded(app, traffic);
  await traffic.startLoad(app.host, REQUESTS_PER_SECOND);
  try {
    await story(loaded, rig);
    return { ...((await traffic.stopLoad(app.host)) as Tally), app, splits: loaded.splits };
  } finally {
    await traffic.stopLoad(app.host);
  }
}

export async function expectFlawless({ app, lost, served, splits }: Outcome) {
  const ends = [lost[0], lost.at(-1)].map((request) => `${request?.outcome} at ${request?.at}`);
  expect(lost.length, `Lost requests, from ${ends.join(' to ')}\n${await app.describe()}\n`).toBe(0);
  expect(total(served)).toBeGreaterThan(SAMPLE);
  expect(splits.filter(({ weight, measured }) => !(Math.abs(measured - weight) <= 3))).toEqual([]);
}

/** For a test's annotation, which `--reporter=verbose` prints. */
export function summarise({ served, lost, splits }: Outcome) {
  const measured = splits.map(({ weight, measured }) => `${measured.toFixed(1)}% at weight ${weight}`);
  return [`${total(served)} served, ${lost.length} lost`, ...measured].join(', ');
}

function total(served: Record<string, number>) {
  return Object.values(served).reduce((sum, count) => sum + count, 0);
}
