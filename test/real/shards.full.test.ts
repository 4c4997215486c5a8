// Three processes with a shard each, of which one is killed in the middle of updates that the promise checker judges.
import { expect, test } from 'vitest';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { leaseRef } from '../../src/runtime/leader/lease.ts';
import { shardLease } from '../../src/runtime/shards/member.ts';
import { shardOf } from '../../src/runtime/shards/share.ts';
import { isUpdating } from '../checker/manifest.ts';
import { type Child, describeOnRig, waitFor } from '../rig/index.ts';
import { HOME } from '../rig/installation.ts';
import { judge, MODES } from './helpers/under-kills.ts';

const ROLLOUTS = [
  ['routed', 'gateway'],
  ['dynamic', 'nginx'],
  ['capped', 'traefik'],
  ['routed', 'istio-subsets'],
  ['dynamic', 'gateway'],
  ['capped', 'smi'],
] as const;

describeOnRig('three shards', {}, (rig) => {
  const start = () => rig.startController({ settleSeconds: 1, args: ['--leader-elect', '--qps=40', '--shards=3'] });
  const holderOf = async (index) =>
    (await rig.cluster.get<any>(shardLease(leaseRef(HOME), { index, count: 3 })))?.spec.holderIdentity;
  const divided = () =>
    waitFor(
      'a shard each',
      async () => new Set((await Promise.all([0, 1, 2].map(holderOf))).filter(Boolean)).size === 3,
      {
        timeoutMs: 120_000,
        signal: rig.crashed,
      },
    );

  async function killOne(processes: Child[]) {
    const isUnderWay = ({ status }) => status?.stableRS && isUpdating(status);
    const { metadata } = await waitFor(
      'an update',
      async () => (await rig.cluster.list<any>(ROLLOUT)).items.find(isUnderWay),
      { intervalMs: 30, timeoutMs: 120_000 },
    );
    const shard = shardOf(metadata.namespace, metadata.name, 3);
    const holder = await holderOf(shard);
    const victim = processes.find((child) => child.logs().includes(`"identity":"${holder}"`)) as Child;
    await victim.stop('SIGKILL');
    const killedAt = Date.now();
    const left = await rig.cluster.get<any>({ kind: ROLLOUT, ...metadata });
    await waitFor('another holder', async () => (await holderOf(shard)) !== holder, { timeoutMs: 60_000 });
    return { victim, wasUnderWay: Boolean(isUnderWay(left)), takeoverMs: Date.now() - killedAt };
  }

  test('killing one breaks no promise, every update completes, and its successor gets a shard', {
    timeout: 480_000,
  }, async ({ annotate }) => {
    const processes = [start(), start(), start()];
    await divided();
    const updates = ROLLOUTS.map(([mode, router]) => {
      const canary = { ...MODES[mode], steps: [{ setWeight: 50 }, { pause: {} }] };
      const rollout = { name: mode, replicas: 2, routers: [router], canary, podsStartIn: 1 };
      return judge(rig, { ...rollout, atPause: { v2: ['promote'] } }, () => false);
    });
    const [{ victim, wasUnderWay, takeoverMs }, ...verdicts] = await Promise.all([killOne(processes), ...updates]);
    await annotate(JSON.stringify({ takeoverMs, writesJudged: verdicts.flatMap(({ writes }) => writes).length }));
    expect(wasUnderWay).toBe(true);
    expect(verdicts.flatMap(({ failures }) => failures)).toEqual([]);
    for (const { writes } of verdicts) expect(writes.length).toBeGreaterThan(10);

    const running = [...processes.filter((child) => child !== victim), start()];
    await divided();
    const exits = await Promise.all(running.map((child) => child.stop('SIGTERM')));
    expect(exits.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(await Promise.all([0, 1, 2].map(holderOf))).toEqual(['', '', '']);
  });
});
