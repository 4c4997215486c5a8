// The parts of the suite. Each is a vitest project, and every test file belongs to exactly one. `--project` picks a part,
// and may be repeated or hold a `*`.
import { FULL } from './full.ts';

export interface Part {
  name: string;
  include: string[];
  exclude?: string[];
  /** Its files start control planes or other servers, and this many may run at once. */
  rigs?: number;
  /** Each file gets fresh modules. Elsewhere files share them, since loading the source takes longer than most do. */
  isolate?: true;
}

const real = (...names: string[]) => names.map((name) => `test/real/${name}.test.ts`);

// These are the files outside test/real that start a control plane.
const ALSO_REAL = ['test/cluster/kube.test.ts', 'test/rig/*.test.ts'];

// These open no server, and keep time by a virtual clock.
const PURE: Part[] = [
  { name: 'unit:scenarios', include: ['test/scenarios/**/*.test.ts'] },
  { name: 'unit:simulation', include: ['test/simulation/**/*.test.ts'] },
  { name: 'unit:pure', include: ['test/{api,checker,config,core,operate,plan,routers}/**/*.test.ts'] },
];

// These mock a module, or set variables that a module reads only once.
const ISOLATED = [
  'test/cluster/kube-faults.test.ts',
  'test/controller/alb.test.ts',
  'test/providers/{authentication,cloudwatch,proxy}.test.ts',
];

/** All that needs no control plane. */
const UNIT: Part[] = [
  ...PURE,
  {
    name: 'unit',
    include: ['test/**/*.test.ts'],
    exclude: [...PURE.flatMap(({ include }) => include), ...ISOLATED, ...ALSO_REAL, 'test/real/**'],
  },
  { name: 'unit:isolated', include: ISOLATED, isolate: true },
];

/** The real-cluster files that these parts leave. A new long file has to be given a part, so that this one does not grow. */
function restOf(parts: Part[], rigs: number): Part {
  const exclude = ['**/*.full.test.ts', ...parts.flatMap(({ include }) => include)];
  return { name: 'real', include: ['test/real/**/*.test.ts', ...ALSO_REAL], exclude, rigs };
}

// These judge when writes and requests arrive, so they fail beside control planes that are starting.
const PUNCTUAL: Part[] = [{ name: 'real:punctual', include: real('scenarios', 'traefik'), rigs: 2 }];

const LONG: Part[] = [
  // The scenarios that the real cluster can play, in thirds, and then those with a Deployment in place.
  { name: 'scenarios:1', include: real('scenarios', 'scenarios-1.full'), rigs: 1 },
  { name: 'scenarios:2', include: real('scenarios-2.full'), rigs: 1 },
  { name: 'scenarios:3', include: real('scenarios-3.full'), rigs: 1 },
  { name: 'scenarios:4', include: real('scenarios-in-place-1.full'), rigs: 1 },
  { name: 'scenarios:5', include: real('scenarios-in-place-2.full'), rigs: 1 },
  { name: 'scenarios:6', include: real('scenarios-in-place-3.full'), rigs: 1 },
  // Requests through Traefik.
  { name: 'traffic:1', include: real('traefik', 'switchover.full'), rigs: 1 },
  { name: 'traffic:2', include: real('traefik.full'), rigs: 1 },
  // Kills of the controller, and restarts of its API server.
  { name: 'kills', include: real('kills.full'), rigs: 1 },
  // A restore of etcd, an API server that throttles, and webhooks that change writes.
  { name: 'outages', include: real('outages.full'), rigs: 1 },
  // A neighbour's update and abort while one namespace is at its limits.
  { name: 'tenants', include: real('tenants.full'), rigs: 1 },
  // Deleting a Rollout, with each cascade and with no controller.
  { name: 'deletion', include: real('deletion.full'), rigs: 1 },
  // A hundred updates at once, the crash guard, leaders, restarts and shards.
  { name: 'controllers', include: real('{crowd,guard,leader,restart,shards}.full'), rigs: 2 },
  { name: 'features', include: real('{autoscaler,plan,plugins,prometheus,routers}.full'), rigs: 2 },
  // RolloutPolicies against users with the `edit` role, and with the admission policy or the controller's rights taken
  // away.
  { name: 'policies', include: real('policies', 'policies.full', 'dashboard-policies.full'), rigs: 1 },
  // What the dashboard tells whoever is on call, also while its server or the cluster hangs.
  { name: 'dashboard', include: real('dashboard-on-call.full'), rigs: 1 },
  // The commands of the manual's Start and Tasks pages.
  { name: 'manual', include: real('manual-{start,tasks}.full'), rigs: 1 },
  // A chart with a routed Rollout under Helm 3 and 4, with requests through Traefik.
  { name: 'helm', include: real('helm.full'), rigs: 1 },
  // Snapshots of configuration, and then the same under Helm, Kustomize and the chart's roles.
  { name: 'config', include: real('config'), rigs: 1 },
  { name: 'config:tools', include: real('config-{helm,kustomize,rights}.full'), rigs: 1 },
  // Deployments in place: under Helm and `kubectl rollout`, their admission policies, and under Traefik and the HPA.
  { name: 'in-place:helm', include: real('in-place-helm*.full'), rigs: 1 },
  { name: 'in-place:policies', include: real('in-place-policies*.full'), rigs: 1 },
  { name: 'in-place:traffic', include: real('in-place-traffic*.full'), rigs: 1 },
  // StatefulSets and DaemonSets: their scenarios, and then Helm and their admission policies.
  { name: 'replacement:scenarios', include: real('replacement-scenarios.full'), rigs: 1 },
  { name: 'replacement:tools', include: real('replacement-{helm,policies}*.full'), rigs: 1 },
  // The chart, the npm package, and a swap with Argo Rollouts.
  { name: 'install', include: real('{install,package,swap}.full'), rigs: 2 },
  // The image, run as the chart's pods, and then a release of what is committed. Both need root, and pull no image.
  { name: 'image', include: real('image.full'), rigs: 1 },
  { name: 'image:release', include: real('release.full'), rigs: 1 },
];

export const PARTS: Part[] = FULL ? [...UNIT, restOf(LONG, 3), ...LONG] : [...UNIT, ...PUNCTUAL, restOf(PUNCTUAL, 4)];
