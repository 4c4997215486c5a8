import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { crds } from '../../src/api/crds.ts';
import { loadTarget } from '../../src/cluster/kube/kubeconfig.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';
import { SERIN } from '../suite/program.ts';
import { Api, kindOf } from './api.ts';
import { binary } from './binaries.ts';
import { ControlPlane, type ControlPlaneOptions, type Write } from './control-plane.ts';
import { grantRights, HOME } from './installation.ts';
import { Kubelet } from './kubelet.ts';
import { routerCrds } from './router-crds.ts';
import { type Child, Sandbox } from './sandbox.ts';

export interface RigOptions extends ControlPlaneOptions {
  /** False leaves the routers' CRDs out until `installRouterCrds`. A list of kinds installs only those, which saves seconds. */
  routerCrds?: boolean | string[];
  /** False leaves out the controller manager and the kubelet until `startWorkloads`, for tests that need no pods. */
  workloads?: boolean;
  /** The controller gets a second API server, and only that one restarts, so the test's own watches miss nothing. */
  ownApiServer?: boolean;
  /** False leaves out Serin's CRDs and roles, for a test that installs them. */
  installed?: boolean;
}

export interface ControllerOptions {
  settleSeconds?: number;
  args?: string[];
  /** A built `main.js` to run in place of today's, such as an earlier release's. */
  program?: string;
}

/** So that a controller starts at once after a kill, and dozens of cases can share one. A test's own flags override them. */
const UNHINDERED = ['--leader-elect=false', '--qps=-1'];

/**
 * A real Kubernetes control plane with a stand-in kubelet, on 127.0.0.1. Its fields are set by `start`. In a test, use
 * `describeOnRig`. Elsewhere, use `await new Rig().start(options)` and `stop()`.
 *
 * The controllers for workloads, Jobs, EndpointSlices, garbage collection and the HPA are Kubernetes' own. Each has its own
 * service account, by which Serin's admission policies know it.
 */
export class Rig {
  /** An administrator's client: the Cluster port, with `apply` and `request`. */
  cluster!: Api;
  kubelet!: Kubelet;
  /** The path of an administrator's kubeconfig. */
  kubeconfig!: string;
  sandbox!: Sandbox;
  controlPlane!: ControlPlane;
  readonly #cleanups: (() => unknown)[] = [];
  readonly #crash = new AbortController();
  #namespaces = 0;

  /** Aborts, with the log, when a controller exits with an error. Give it to `waitFor` so as not to wait in vain. */
  get crashed(): AbortSignal {
    return this.#crash.signal;
  }

  async start({
    routerCrds = true,
    workloads = true,
    ownApiServer,
    installed = true,
    ...options
  }: RigOptions = {}): Promise<this> {
    this.sandbox = new Sandbox();
    this.onStop(() => this.sandbox.close());
    this.controlPlane = new ControlPlane(this.sandbox);
    await this.controlPlane.start(options);
    this.kubeconfig = this.controlPlane.kubeconfig('admin');
    this.cluster = new Api(new Transport(await loadTarget({ kubeconfig: this.kubeconfig })));
    this.onStop(() => this.cluster.close());
    await this.cluster.apply('', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: HOME } });
    // Before the controller manager, which would take up to 40 s to discover the CRDs.
    await Promise.all([
      installed && this.cluster.installCrds(crds()),
      installed && grantRights(this.cluster),
      routerCrds && this.installRouterCrds(routerCrds === true ? undefined : routerCrds),
    ]);
    await Promise.all([workloads && this.startWorkloads(), ownApiServer && this.controlPlane.addApiServer()]);
    return this;
  }

  /** Ends every process and removes every file. It may follow a `start` that failed. */
  async stop(): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }

  onStop(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** An administrator's client that goes by this name, which is all that the admission policies know of a user. */
  async clusterAs(user: string): Promise<Api> {
    const impersonation = { 'impersonate-user': user, 'impersonate-group': 'system:masters' };
    const cluster = new Api(new Transport({ ...(await loadTarget({ kubeconfig: this.kubeconfig })), impersonation }));
    this.onStop(() => cluster.close());
    return cluster;
  }

  /** The client of one of the `people`, with that person's own token. */
  async clusterOf(person: string): Promise<Api> {
    const cluster = new Api(new Transport(await loadTarget({ kubeconfig: this.controlPlane.kubeconfig(person) })));
    this.onStop(() => cluster.close());
    return cluster;
  }

  /** Creates a namespace that no other test uses, and returns its name. */
  async namespace(): Promise<string> {
    const name = `test-${++this.#namespaces}`;
    await this.cluster.apply('', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    return name;
  }

  async installRouterCrds(kinds?: string[]): Promise<void> {
    const all = await routerCrds();
    await this.cluster.installCrds(all.filter(({ spec }) => kinds?.includes(spec.names.kind) ?? true));
  }

  /** Resolves once it is ready again, on the same port and with the same data. */
  async restartApiServer(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    await this.controlPlane.stopApiServer(signal);
    await this.controlPlane.startApiServer();
  }

  /**
   * Runs `serin controller` as a process of its own, under the installation's service account. It has no leader election
   * and no request budget, unless `args` has `--leader-elect` or `--qps`.
   */
  startController({ settleSeconds, args = [], program }: ControllerOptions = {}): Child {
    const serin = [process.execPath, ...(program ? [program] : SERIN)];
    const settle = settleSeconds === undefined ? [] : ['--settle-seconds', String(settleSeconds)];
    const kubeconfig = ['--kubeconfig', this.controlPlane.kubeconfig('serin')];
    const child = this.sandbox.spawn('serin', [
      ...serin,
      'controller',
      ...kubeconfig,
      ...UNHINDERED,
      ...settle,
      ...args,
    ]);
    child.process.once('exit', (code) => {
      if (code) this.#crash.abort(new Error(`The controller exited with ${code}:\n${child.logs().slice(-3000)}`));
    });
    return child;
  }

  /** Every write that a controller from `startController` has sent, from the API server's audit log. */
  writes(namespace?: string): Write[] {
    return this.controlPlane.writes().filter((write) => !namespace || write.namespace === namespace);
  }

  /** Returns its output, and rejects when it fails. */
  async kubectl(...args: string[]): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${this.sandbox.path('kubectl')}`];
    return (await promisify(execFile)(await binary('kubectl'), [...flags, ...args], { maxBuffer: Infinity })).stdout;
  }

  async startWorkloads(): Promise<void> {
    const manager = await this.controlPlane.startControllerManager();
    this.kubelet = new Kubelet(this.cluster);
    this.onStop(() => this.kubelet.stop());
    await this.kubelet.start();
    const account = {
      kind: kindOf({ apiVersion: 'v1', kind: 'ServiceAccount' }),
      namespace: 'default',
      name: 'default',
    };
    await manager.until('its controllers to run', () => this.cluster.get(account));
  }
}
