// The embedded cluster, run at the pace of real time, with the real controller and a few applications.
import { type Ref, ROLLOUT } from '../../api/kinds.ts';
import { sleep } from '../../cluster/clock.ts';
import { VirtualClock } from '../../cluster/embedded/clock.ts';
import { EmbeddedCluster } from '../../cluster/embedded/cluster.ts';
import type { Faults } from '../../cluster/embedded/pod-objects.ts';
import { runController } from '../../controllers/controller.ts';
import { silentLog } from '../../runtime/log.ts';
import type { Tools } from '../access/tools.ts';
import { owner, type Visitor } from '../access/visitor.ts';
import type { Release } from '../protocol/messages.ts';
import { refusal } from '../protocol/refusal.ts';
import {
  APPLICATIONS,
  type Application,
  containerOf,
  IMPATIENT,
  manifestsOf,
  nodes,
  policy,
  templatesIn,
  VISITOR,
} from './applications.ts';
import { madeUpMetrics } from './metrics.ts';

const HOUR_MS = 3_600_000;
const OPENING_MS = 100_000;
const TICK_MS = 100;
/** A machine that slept does not replay the night's measurements. */
const LONGEST_TICK_MS = 60_000;

const FAULTS: Partial<Record<Release, Faults>> = {
  crashing: { crashesAfterMs: 5000 },
  unpullable: { cannotPull: true },
};

export class Demo {
  readonly cluster: EmbeddedCluster;
  readonly visitor: Visitor;
  /** By image, so that a release is the same when an undo or a retry brings it back. */
  readonly #releases = new Map<string | undefined, Release>();
  /** The newest of each application, which an undo does not take back. */
  readonly #versions = new Map(APPLICATIONS.map((application) => [application, application.version]));
  readonly #tools: Tools;

  constructor(tools: Tools) {
    let pods = 0;
    const clock = new VirtualClock(tools.clock.now() - 50 * HOUR_MS);
    this.cluster = new EmbeddedCluster({
      clock,
      podStartup: () => () => 2000 + ((pods++ * 700) % 2500),
      podFaults: (_namespace, { spec }) => FAULTS[this.#releaseOf(spec?.containers?.[0]?.image)],
    });
    this.cluster.caller = VISITOR;
    this.visitor = owner(this.cluster, tools.signal, async () => true);
    this.#tools = tools;
  }

  /** Plays the last two days at once, so that there is a history to look at and an update under way. */
  async prepare(): Promise<void> {
    const { cluster } = this;
    const namespaces = [...new Set(APPLICATIONS.map(({ namespace }) => namespace))];
    const manifests = [...nodes(), ...namespaces.flatMap(templatesIn), ...APPLICATIONS.flatMap(manifestsOf)];
    for (const [kind, object] of manifests) cluster.store.create(kind, object);
    const providers = { prometheus: madeUpMetrics(this.#releases) };
    void runController({ cluster, clock: cluster.clock, log: silentLog, signal: this.#tools.signal, providers });

    await cluster.clock.advance(45 * HOUR_MS);
    // An annotation cannot say this, so it is set on the Rollout that the controller has made by now.
    for (const application of APPLICATIONS) cluster.store.patch(refOf(application), { spec: IMPATIENT });
    for (const application of APPLICATIONS) this.ship(refOf(application), 'good');
    await cluster.clock.advance(1000);
    for (const application of APPLICATIONS) cluster.store.patch(refOf(application), PROMOTE_FULLY, 'status');
    await cluster.clock.advance(this.#lag() - OPENING_MS);
    // It comes only now, or it would have held the revisions that make the history.
    cluster.store.create(...policy());
    for (const application of APPLICATIONS) if (application.opening) this.ship(refOf(application), application.opening);
    await cluster.clock.advance(this.#lag());
  }

  /** Until the dashboard stops. */
  async keepTime(): Promise<void> {
    const { clock, signal } = this.#tools;
    for (let last = clock.now(); !signal.aborted; await sleep(clock, TICK_MS, signal)) {
      const elapsed = clock.now() - last;
      last += elapsed;
      await this.cluster.clock.advance(Math.min(Math.max(elapsed, 0), LONGEST_TICK_MS));
    }
  }

  /** Starts an update to the next version. */
  ship(ref: Ref, release: Release): void {
    const application = APPLICATIONS.find(({ namespace, name }) => namespace === ref.namespace && name === ref.name);
    if (!application) throw refusal(404, 'The demo has no such application.');
    const version = nextMinor(this.#versions.get(application) ?? application.version);
    const container = containerOf(application.name, version);
    this.#versions.set(application, version);
    this.#releases.set(container.image, release);
    const { kind = ROLLOUT } = application;
    this.cluster.store.patch({ ...ref, kind }, { spec: { template: { spec: { containers: [container] } } } });
  }

  /** An image that a visitor has typed exists only if it is a version of one of the applications. */
  #releaseOf(image = ''): Release {
    const version = /:(\d+\.\d+\.\d+)$/.exec(image)?.[1] ?? '';
    const exists = APPLICATIONS.some(({ name }) => containerOf(name, version).image === image);
    return this.#releases.get(image) ?? (exists ? 'good' : 'unpullable');
  }

  #lag(): number {
    return this.#tools.clock.now() - this.cluster.clock.now();
  }
}

const PROMOTE_FULLY = { status: { promoteFull: true } };

function refOf({ namespace, name }: Application): Ref {
  return { kind: ROLLOUT, namespace, name };
}

function nextMinor(version: string): string {
  return version.replace(/\d+(?=\.0$)/, (minor) => String(Number(minor) + 1));
}
