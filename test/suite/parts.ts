// The parts of the suite. Each is a vitest project, and every test file belongs to exactly one.

export interface Part {
  name: string;
  include: string[];
  exclude?: string[];
  /** Its files start control planes or other servers, and this many may run at once when they run in full. */
  rigs?: number;
  /** Each file gets fresh modules. Elsewhere files share them, since loading the source takes longer than most do. */
  isolate?: true;
}

const real = (...names: string[]) => names.map((name) => `test/real/${name}.test.ts`);

// These are the files outside test/real that start a control plane.
const ALSO_REAL = ['test/cluster/kube.test.ts', 'test/rig/*.test.ts'];

// These open no server, and keep time by a virtual clock.
const PURE = ['test/{api,checker,core,operate,plan,routers,scenarios,simulation}/**/*.test.ts'];

// These mock a module, or set variables that a module reads only once.
const ISOLATED = [
  'test/cluster/kube-faults.test.ts',
  'test/controller/alb.test.ts',
  'test/providers/{authentication,cloudwatch,proxy}.test.ts',
];

const LONG: Part[] = [
  { name: 'scenarios:1', include: real('scenarios-1.full'), rigs: 1 },
  { name: 'scenarios:2', include: real('scenarios-2.full'), rigs: 1 },
  { name: 'traffic:1', include: real('traefik', 'traefik-analysis', 'switchover.full'), rigs: 1 },
  { name: 'traffic:2', include: real('traefik.full'), rigs: 1 },
  { name: 'kills', include: real('kills.full'), rigs: 1 },
  { name: 'controllers', include: real('{crowd,leader,restart,shards}.full'), rigs: 2 },
  { name: 'features', include: real('{autoscaler,plan,plugins,prometheus,routers}.full'), rigs: 2 },
  { name: 'install', include: real('{install,package,swap}.full'), rigs: 2 },
];

export const PARTS: Part[] = [
  { name: 'unit:pure', include: PURE },
  { name: 'unit', include: ['test/**/*.test.ts'], exclude: [...PURE, ...ISOLATED, ...ALSO_REAL, 'test/real/**'] },
  { name: 'unit:isolated', include: ISOLATED, isolate: true },
  {
    name: 'real',
    include: ['test/real/**/*.test.ts', ...ALSO_REAL],
    // A new long file has to be given a part, so that this one does not grow unnoticed.
    exclude: ['**/*.full.test.ts', ...LONG.flatMap(({ include }) => include)],
    rigs: 3,
  },
  ...LONG,
];
