// Times whole processes of the built command. Usage: npm run bench:commands [-- path/to/cli/main.js]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';

interface Case {
  name: string;
  args: string[];
  targetSeconds?: number;
}

const RUNS = 5;
const LINTED_FILES = 1000;
const main = resolve(process.argv[2] ?? 'dist/cli/main.js');

const WEIGHTS = [1, 5, 20, 50, 80];
const PAUSED = WEIGHTS.flatMap((setWeight) => [{ setWeight }, { pause: { duration: '10m' } }]);
const ANALYSIS = { templates: [{ templateName: 'errors' }] };
const ROUTED = {
  stableService: 'web-stable',
  canaryService: 'web-canary',
  trafficRouting: { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } },
};

/** Each has ten steps. */
const CANARIES = {
  basic: { steps: PAUSED },
  routed: { ...ROUTED, steps: PAUSED },
  'dynamic, capped': { ...ROUTED, dynamicStableScale: true, maxSurge: '10%', steps: PAUSED },
  'routed, with analysis': {
    ...ROUTED,
    steps: WEIGHTS.flatMap((setWeight) => [{ setWeight }, { analysis: ANALYSIS }]),
  },
};

/** An application as a team would keep it in one file. */
function application(namespace: string, canary: object, ...more: object[]): string {
  const labels = { app: 'web' };
  const object = (apiVersion: string, kind: string, name: string, spec: object): object => {
    return { apiVersion, kind, metadata: { name, namespace }, spec };
  };
  const container = { name: 'web', image: 'web:1', resources: { requests: { cpu: '500m', memory: '1Gi' } } };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const prometheus = { address: 'http://prometheus:9090', query: 'sum(rate(errors_total[1m]))' };
  const metric = {
    name: 'errors',
    interval: '1m',
    count: 5,
    successCondition: 'result[0] < 1',
    provider: { prometheus },
  };
  const backendRefs = [
    { name: 'web-stable', port: 80, weight: 100 },
    { name: 'web-canary', port: 80, weight: 0 },
  ];
  const spec = { replicas: 10, selector: { matchLabels: labels }, template, strategy: { canary } };
  const objects = [
    object('argoproj.io/v1alpha1', 'Rollout', 'web', spec),
    ...backendRefs.map(({ name }) => object('v1', 'Service', name, { selector: labels, ports: [{ port: 80 }] })),
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { rules: [{ backendRefs }] }),
    object('argoproj.io/v1alpha1', 'AnalysisTemplate', 'errors', { metrics: [metric] }),
    ...more,
  ];
  return objects.map((each) => stringify(each, { aliasDuplicateObjects: false })).join('---\n');
}

function casesIn(folder: string): Case[] {
  const file = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const plans = Object.entries(CANARIES).flatMap(([name, canary], i) => {
    const path = file(`plan-${i}.yaml`, application('shop', canary));
    return [
      { name: `plan, ${name}, 10 replicas`, args: ['plan', path], targetSeconds: 1 },
      { name: `plan, ${name}, 2,000 replicas`, args: ['plan', path, '--replicas', '2000'], targetSeconds: 2 },
    ];
  });
  const oneByOne = file('one-by-one.yaml', application('shop', { maxSurge: 1, maxUnavailable: 0, steps: PAUSED }));
  mkdirSync(join(folder, 'lint'));
  const canaries = Object.values(CANARIES);
  for (let i = 0; i < LINTED_FILES; i++)
    file(`lint/${i}.yaml`, application(`team-${i}`, canaries[i % canaries.length] ?? {}));
  return [
    { name: '--help', args: ['--help'], targetSeconds: 0.2 },
    ...plans,
    {
      name: 'plan, routed, 10 to 2,000 replicas',
      args: ['plan', join(folder, 'plan-1.yaml'), '--replicas', '10..2000'],
    },
    {
      name: 'plan, basic, 2,000 replicas, one pod at a time',
      args: ['plan', oneByOne, '--replicas', '2000'],
      targetSeconds: 3,
    },
    { name: 'lint, 1,000 files of 5 objects', args: ['lint', join(folder, 'lint')], targetSeconds: 3 },
  ];
}

function secondsFor({ args }: Case): number {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0)
    throw new Error(`serin ${args.join(' ')} exited with ${status}:\n${stderr || stdout.slice(0, 2000)}`);
  return (performance.now() - start) / 1000;
}

const folder = mkdtempSync(join(tmpdir(), 'serin-bench-'));
try {
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]}, ${RUNS} runs each\n`,
  );
  console.log('| command | median | slowest | target |\n|---|--:|--:|--:|');
  for (const each of casesIn(folder)) {
    const times = Array.from({ length: RUNS }, () => secondsFor(each)).sort((a, b) => a - b);
    const [median = NaN, slowest = NaN] = [times[RUNS >> 1], times.at(-1)];
    const missed = median >= (each.targetSeconds ?? Infinity);
    if (missed) process.exitCode = 1;
    const target = each.targetSeconds ? `${each.targetSeconds} s${missed ? ', missed' : ''}` : '';
    console.log(`| ${each.name} | ${median.toFixed(2)} s | ${slowest.toFixed(2)} s | ${target} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
