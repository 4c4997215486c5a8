import { describe, expect, test } from 'vitest';
import { breakdown, isWrite, requestsIn } from '../../bench/fleet/audit.ts';
import { byCause } from '../../bench/fleet/causes.ts';
import { copiesFor } from '../../bench/fleet/copies.ts';
import { appAt, appsOf, ROLES } from '../../bench/fleet/fleet.ts';
import { figuresTable, median } from '../../bench/fleet/report.ts';

const FLEET = { kind: 'basic', rollouts: 1000, namespaces: 50, replicasAtRest: 4 } as const;

function line(verb: string, objectRef: object | undefined, more = {}) {
  const usual = { stage: 'ResponseComplete', responseStatus: { code: 200 } };
  return `${JSON.stringify({ ...usual, verb, objectRef, requestReceivedTimestamp: '1970-01-01T00:00:01.500000Z', ...more })}\n`;
}

describe('the audit log', () => {
  test('counts a watch once, and tells requests apart by verb, resource and code', () => {
    const status = { resource: 'rollouts', subresource: 'status', name: 'app-00001' };
    const requests = requestsIn(
      line('watch', { resource: 'rollouts' }, { stage: 'ResponseStarted' }) +
        line('get', undefined, { requestURI: '/version?timeout=32s' }) +
        line('patch', status).repeat(2) +
        line('patch', status, { responseStatus: { code: 409 } }) +
        line('watch', { resource: 'rollouts' }),
    );
    expect(breakdown(requests)).toEqual({
      'patch rollouts/status 200': 2,
      'patch rollouts/status 409': 1,
      'watch rollouts 200': 1,
      'get /version 200': 1,
    });
    expect(requests.filter(isWrite)).toHaveLength(3);
    expect(requests[0]?.at).toBe(1500);
  });

  test('charges each request to the Rollout that it is about, and one about none to the updates', () => {
    const objects = [
      ['replicasets', 'app-00099-5d4f7c'],
      ['services', undefined],
      ['ingresses', 'app-00100-app-00100-canary'],
      ['rollouts', 'app-00110'],
      ['rollouts', 'app-00158'],
      ['events', 'app-00001.17a2'],
      ['leases', 'argo-rollouts-controller-lock'],
    ];
    const requests = requestsIn(objects.map(([resource, name]) => line('get', { resource, name })).join(''));
    expect(byCause(requests, appsOf(FLEET))).toEqual({
      updated: requests.slice(0, 2),
      aborted: [requests[2]],
      resting: [requests[3]],
      waiting: [requests[4]],
      events: [requests[5]],
      leases: [requests[6]],
    });
  });
});

test('a tenth of a fleet is updated, in every namespace, and a hundredth is aborted', () => {
  const having = (role: string) => appsOf(FLEET).filter((app) => app.role === role);
  expect(ROLES.map((role) => having(role).length)).toEqual([100, 10, 3, 887]);
  expect(new Set(having('updated').map(({ namespace }) => namespace)).size).toBe(50);
});

test.each([
  [10, 2],
  [250, 50],
  [10_000, 200],
])('%d Rollouts in %d namespaces have three waiting aborts, and at most 100 updates', (rollouts, namespaces) => {
  const roles = appsOf({ ...FLEET, rollouts, namespaces }).map(({ role }) => role);
  expect(roles.filter((role) => role === 'waiting')).toHaveLength(3);
  expect(roles.filter((role) => role === 'updated')).toHaveLength(Math.min(100, rollouts / 10));
});

test("a copy has the model's length, its own names and uids, and its own owner", () => {
  const [model, uid] = [appAt(99_990, 9999, 'resting'), '0a1b2c3d-0000-4000-8000-000000000001'];
  const objects = [
    { key: '/registry/rollouts/team-9999/app-99990', value: `\x09app-99990\x24${uid}` },
    { key: '/registry/replicasets/team-9999/app-99990-abc', value: `owner\x24${uid}` },
  ];
  const [rollout, replicaSet] = copiesFor(appAt(7, 3, 'resting'), model, objects);
  expect(rollout?.key).toBe('/registry/rollouts/team-0003/app-00007');
  expect(rollout?.value).toHaveLength(objects[0].value.length);
  expect(rollout?.value).not.toContain(uid);
  expect(replicaSet?.value.slice(-36)).toBe(rollout?.value.slice(-36));
});

describe('the report', () => {
  test.each([
    [[7], 7],
    [[10, 9, 100], 10],
    [[4, 1, 2, 30], 3],
  ])('the median of %j is %d', (values, middle) => expect(median(values)).toBe(middle));

  test("gives the ratio of the medians, with the range of the rounds' ratios, and none to zero", () => {
    const column = (name: string, peaks: number[]) => ({
      name,
      rounds: peaks.map((peakMiB) => ({ figures: { peakMiB, restartWrites: 0 }, requests: {} })),
    });
    const rows = figuresTable([column('peer', [500, 400, 1000]), column('own', [100, 300, 200])]).split('\n');
    expect(rows).toContain(
      '| peak resident memory, MiB | 500 (400 to 1,000) | 200 (100 to 300) | 0.40× (0.20× to 0.75×) |',
    );
    expect(rows).toContain('| of those, writes to a Rollout | 0 | 0 |  |');
  });
});
