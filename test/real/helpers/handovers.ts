// Controllers that elect a leader, which is struck in the middle of updates that the promise checker judges.
import { expect, test } from 'vitest';
import { ROLLOUT } from '../../../src/api/kinds.ts';
import { leaseRef } from '../../../src/runtime/leader/lease.ts';
import { isUpdating } from '../../checker/manifest.ts';
import { type Child, describeOnRig, type Rig, waitFor } from '../../rig/index.ts';
import { HOME } from '../../rig/installation.ts';
import { judge, MODES } from './under-kills.ts';

type Blow = 'SIGKILL' | 'SIGSTOP' | 'SIGTERM';

const ROLLOUTS = [
  ['routed', 'gateway'],
  ['dynamic', 'nginx'],
] as const;

/** For the requests that take the Lease, on a busy machine. */
const SLACK_MS = 4000;

export function describeHandovers(blows: Blow[], leaseSeconds: number, args: string[] = []) {
  describeOnRig(`a leader with a lease of ${leaseSeconds} s`, { routerCrds: ['HTTPRoute'] }, (rig) => {
    test.for(blows)('is replaced after %s, and no promise is broken', async (blow, { annotate }) => {
      const pair = [0, 1].map(() =>
        rig.startController({ settleSeconds: 1, args: ['--leader-elect', '--qps=40', ...args] }),
      );
      for (const child of pair) await child.until('it has a role', () => /"(leading|standing by)"/.test(child.logs()));

      const [handover, ...verdicts] = await Promise.all([
        strike(rig, pair, blow),
        ...ROLLOUTS.map((each) => update(rig, each)),
      ]);
      await annotate(JSON.stringify(handover));
      expect(verdicts.flatMap(({ failures }) => failures)).toEqual([]);
      for (const { writes } of verdicts) expect(writes.length).toBeGreaterThan(10);
      if (blow === 'SIGTERM') expect(handover.sinceBlowMs).toBeLessThan(SLACK_MS);
      else expect(handover.sinceRenewalMs).toBeGreaterThanOrEqual(leaseSeconds * 1000);
      expect(handover.sinceBlowMs).toBeLessThan(leaseSeconds * 1000 + SLACK_MS);
      await Promise.all(pair.map((child) => child.stop()));
    });
  });
}

function update(rig: Rig, [mode, router]: (typeof ROLLOUTS)[number]) {
  const canary = { ...MODES[mode], steps: [{ setWeight: 50 }, { pause: {} }] };
  return judge(
    rig,
    { name: mode, replicas: 2, routers: [router], canary, podsStartIn: 1, atPause: { v2: ['promote'] } },
    () => false,
  );
}

async function strike(rig: Rig, pair: Child[], blow: Blow) {
  const lease = async () => (await rig.cluster.get<any>(leaseRef(HOME))).spec;
  const isUnderWay = ({ status }) => status?.stableRS && isUpdating(status);
  await waitFor('an update', async () => (await rig.cluster.list<any>(ROLLOUT)).items.some(isUnderWay), {
    intervalMs: 30,
    timeoutMs: 120_000,
  });
  let last = await lease();
  const leader = pair.find((child) => child.logs().includes(`"identity":"${last.holderIdentity}"`)) as Child;
  leader.process.kill(blow);
  const struckAt = Date.now();

  const next = await waitFor('another leader', async () => {
    const spec = await lease();
    if (spec.holderIdentity && spec.holderIdentity !== last.holderIdentity) return spec;
    if (spec.holderIdentity) last = spec;
  });
  if (blow === 'SIGSTOP') {
    leader.process.kill('SIGCONT');
    await leader.until('it stands by', () => /lost the Lease.*standing by/s.test(leader.logs()));
  }
  const takenAt = Date.parse(next.acquireTime);
  return { blow, sinceBlowMs: takenAt - struckAt, sinceRenewalMs: takenAt - Date.parse(last.renewTime) };
}
