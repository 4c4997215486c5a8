// etcd, the API server and the controller manager, all on 127.0.0.1.
import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:https';
import { promisify } from 'node:util';
import { binary } from './binaries.ts';
import { ACCOUNT, HOME } from './installation.ts';
import { type Child, freePort, type Sandbox } from './sandbox.ts';

/** The audit log records the writes of `serin`, the installation's service account, which only the controller should use. */
const USERS = ['admin', 'serin'];

/** A request by the controller to change something, whether or not it succeeded or changed anything. */
export interface Write {
  verb: string;
  /** With its subresource: `rollouts/status`. */
  resource: string;
  namespace: string;
  name: string;
  code: number;
  at: string;
}

export interface ControlPlaneOptions {
  /** Added to the rig's own, which they override. */
  apiServerFlags?: string[];
  /** The audit log records the controller's reads too. */
  auditReads?: boolean;
  /** A folder from `save`, with whose objects the cluster starts. */
  saved?: string;
  /** More users, each with its groups. They get a token and a kubeconfig, and no rights. */
  people?: Record<string, string[]>;
}

export class ControlPlane {
  port = 0;
  readonly #sandbox: Sandbox;
  readonly #tokens: Record<string, string> = { admin: randomUUID(), serin: randomUUID() };
  #apiServerCommand: string[] = [];
  #etcd: Child | undefined;
  #etcdUrls = { clients: '', peers: '' };
  #apiServer: Child | undefined;
  #manager: Child | undefined;
  /** That of the API server which the controller uses, and which can be restarted. */
  #controllerPort = 0;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  /** The API server makes this pair for itself. The certificate file holds its authority too. */
  get serving(): { cert: string; key: string } {
    return { cert: this.#sandbox.path('apiserver.crt'), key: this.#sandbox.path('apiserver.key') };
  }

  get processes(): Child[] {
    return [this.#etcd, this.#apiServer, this.#manager].filter((child) => child !== undefined);
  }

  get auditLog(): string {
    return this.#sandbox.path('audit.log');
  }

  kubeconfig(user: string): string {
    return this.#sandbox.path(`${user}.kubeconfig`);
  }

  /** Starts all but the controller manager. */
  async start({ apiServerFlags = [], auditReads = false, saved, people = {} }: ControlPlaneOptions): Promise<void> {
    if (saved) cpSync(saved, this.#sandbox.path('etcd'), { recursive: true });
    this.#etcdUrls = { clients: `http://127.0.0.1:${await freePort()}`, peers: `http://127.0.0.1:${await freePort()}` };
    await this.#startEtcd();
    this.port = await freePort();
    this.#controllerPort = this.port;
    for (const user of Object.keys(people)) this.#tokens[user] = randomUUID();
    for (const user of [...USERS, ...Object.keys(people)]) this.#writeKubeconfig(user, this.port);
    this.#apiServerCommand = [
      await binary('kube-apiserver'),
      ...this.#apiServerFlags(this.#etcdUrls.clients, auditReads, people),
      ...apiServerFlags,
    ];
    await this.startApiServer();
  }

  /** A second API server on the same etcd, for the controller alone. From now on it is the one that stops and starts. */
  async addApiServer(): Promise<void> {
    this.#controllerPort = await freePort();
    this.#writeKubeconfig('serin', this.#controllerPort);
    this.#apiServerCommand.push(`--secure-port=${this.#controllerPort}`);
    await this.startApiServer();
  }

  async startApiServer(): Promise<void> {
    this.#apiServer = this.#sandbox.spawn('kube-apiserver', this.#apiServerCommand);
    await this.#apiServer.until('the API server to be ready', () => this.#isReady());
  }

  async stopApiServer(signal: NodeJS.Signals): Promise<void> {
    await this.#apiServer?.stop(signal);
  }

  async startControllerManager(): Promise<Child> {
    this.#manager = this.#sandbox.spawn('kube-controller-manager', [
      await binary('kube-controller-manager'),
      `--kubeconfig=${this.kubeconfig('admin')}`,
      // The admission policies know the Deployment controller by its account.
      '--use-service-account-credentials',
      '--secure-port=0',
      '--leader-elect=false',
      // The stand-in kubelet sends no heartbeats.
      '--controllers=*,-node-lifecycle-controller',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      '--horizontal-pod-autoscaler-sync-period=1s',
      '--horizontal-pod-autoscaler-downscale-stabilization=2s',
    ]);
    return this.#manager;
  }

  async stopControllerManager(): Promise<void> {
    await this.#manager?.stop('SIGKILL');
  }

  /** Kubernetes' own controllers stand still meanwhile, as those of a busy cluster seem to. */
  async withoutControllerManager(act: () => Promise<void>): Promise<void> {
    this.#manager?.process.kill('SIGSTOP');
    await act().finally(() => this.#manager?.process.kill('SIGCONT'));
  }

  /** Ends the control plane, and copies etcd's data to the folder. */
  async save(folder: string): Promise<void> {
    await Promise.all([this.#manager?.stop('SIGKILL'), this.stopApiServer('SIGKILL')]);
    await this.#etcd?.stop();
    cpSync(this.#sandbox.path('etcd'), folder, { recursive: true });
  }

  /** Gives the file of a snapshot of etcd, which goes on running. */
  async snapshot(): Promise<string> {
    const file = this.#sandbox.path(`${randomUUID()}.snapshot`);
    await this.#etcdctl('snapshot', 'save', file);
    return file;
  }

  /** Replaces etcd with one that has the snapshot's objects and revision. Nothing else is restarted. */
  async restoreEtcd(snapshot: string): Promise<void> {
    const { peers } = this.#etcdUrls;
    const folder = this.#sandbox.path('etcd');
    await this.#etcd?.stop('SIGKILL');
    rmSync(folder, { recursive: true });
    const member = [`--initial-cluster=default=${peers}`, `--initial-advertise-peer-urls=${peers}`];
    await this.#etcdctl('snapshot', 'restore', snapshot, `--data-dir=${folder}`, ...member);
    await this.#startEtcd();
  }

  /** Moves etcd's revision on by writes that no API server reads, as those of a busy cluster would. */
  async advanceEtcd(revisions: number): Promise<void> {
    for (let done = 0; done < revisions; done++) await this.askEtcd('put', { key: btoa('/rig/filler'), value: '' });
  }

  /** Through etcd's JSON gateway, in which keys and values are base64. */
  async askEtcd(method: 'range' | 'put' | 'txn' | 'deleterange', request: object): Promise<any> {
    const body = JSON.stringify(request);
    const response = await fetch(`${this.#etcdUrls.clients}/v3/kv/${method}`, { method: 'POST', body });
    if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
    return response.json();
  }

  writes(): Write[] {
    const file = this.auditLog;
    const wholeLines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return wholeLines.map((line) => {
      const { verb, objectRef, responseStatus, requestReceivedTimestamp: at } = JSON.parse(line);
      const { resource, subresource, namespace, name } = objectRef;
      const whole = subresource ? `${resource}/${subresource}` : resource;
      return { verb, resource: whole, namespace, name, code: responseStatus?.code, at };
    });
  }

  async #etcdctl(...args: string[]): Promise<void> {
    await promisify(execFile)(await binary('etcdctl'), [`--endpoints=${this.#etcdUrls.clients}`, ...args]);
  }

  async #startEtcd(): Promise<void> {
    const { clients, peers } = this.#etcdUrls;
    const etcd = this.#sandbox.spawn('etcd', [
      await binary('etcd'),
      `--data-dir=${this.#sandbox.path('etcd')}`,
      `--listen-client-urls=${clients}`,
      `--advertise-client-urls=${clients}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
      '--unsafe-no-fsync',
      `--quota-backend-bytes=${8 * 2 ** 30}`,
      // Without it, a watch that names no resourceVersion can hang on an old etcd.
      '--experimental-watch-progress-notify-interval=1s',
    ]);
    this.#etcd = etcd;
    await etcd.until('etcd to be healthy', async () => (await fetch(`${clients}/health`)).ok);
  }

  #apiServerFlags(etcd: string, auditReads: boolean, people: Record<string, string[]>): string[] {
    const sandbox = this.#sandbox;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = sandbox.write('service-account.key', privateKey.export({ type: 'sec1', format: 'pem' }) as string);
    const tokens = [
      `${this.#tokens.admin},admin,admin,system:masters`,
      `${this.#tokens.serin},${ACCOUNT},serin`,
      ...Object.entries(people).map(([user, groups]) => `${this.#tokens[user]},${user},${user},"${groups}"`),
    ].join('\n');
    const audit = {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: [
        { level: 'Metadata', users: [ACCOUNT], verbs: auditReads ? [] : ['create', 'update', 'patch', 'delete'] },
      ],
    };
    return [
      `--etcd-servers=${etcd}`,
      `--cert-dir=${sandbox.folder}`,
      `--secure-port=${this.port}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--authorization-mode=RBAC',
      `--token-auth-file=${sandbox.write('tokens.csv', tokens)}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      // So that a new namespace takes pods at once, and a manifest may name an account that the test lacks.
      '--disable-admission-plugins=ServiceAccount',
      // As OpenShift does. It asks more rights of whoever sets an owner.
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      `--audit-policy-file=${sandbox.write('audit-policy.json', audit)}`,
      `--audit-log-path=${this.auditLog}`,
      '--feature-gates=WatchList=false',
      // Without it, a stop takes over a minute.
      '--shutdown-watch-termination-grace-period=1s',
    ];
  }

  #writeKubeconfig(user: string, port: number): void {
    const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': this.serving.cert };
    this.#sandbox.write(`${user}.kubeconfig`, {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'rig', cluster }],
      users: [{ name: user, user: { token: this.#tokens[user] } }],
      contexts: [{ name: 'rig', context: { cluster: 'rig', user, ...(user === 'serin' && { namespace: HOME }) } }],
      'current-context': 'rig',
    });
  }

  #isReady(): Promise<boolean> {
    const options = { ca: readFileSync(this.serving.cert), headers: { authorization: `Bearer ${this.#tokens.admin}` } };
    return new Promise((resolve, reject) => {
      get(`https://127.0.0.1:${this.#controllerPort}/readyz`, { ...options, agent: false }, (response) => {
        resolve(response.resume().statusCode === 200);
      }).on('error', reject);
    });
  }
}
