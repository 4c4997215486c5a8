import { describe, expect, test } from 'vitest';
import { checkPolicy } from '../../src/api/checks/policy.ts';
import { freezeAt } from '../../src/api/freezes.ts';
import { describeProblem } from '../../src/api/problem.ts';

const at = (text: string) => Date.parse(text);
const BERLIN = { reason: 'x', timeZone: 'Europe/Berlin' };

describe('a freeze', () => {
  // Berlin's clocks go from 02:00 to 03:00 on 30 March 2031, and from 03:00 to 02:00 on 26 October.
  test.for([
    ['in winter', '0 16 * * FRI', '64h', '2031-01-10T15:00:00Z', '2031-01-13T07:00:00Z'],
    ['in summer', '0 16 * * FRI', '64h', '2031-07-04T14:00:00Z', '2031-07-07T06:00:00Z'],
    ['as the clocks go forward', '0 16 * * FRI', '64h', '2031-03-28T15:00:00Z', '2031-03-31T07:00:00Z'],
    ['as the clocks go back', '0 16 * * FRI', '64h', '2031-10-24T14:00:00Z', '2031-10-27T06:00:00Z'],
    ['at a time that is skipped', '30 2 * * *', '1h', '2031-03-30T01:00:00Z', '2031-03-30T02:00:00Z'],
    ['at one of two times, which is skipped', '30 2,14 * * *', '1h', '2031-03-30T01:00:00Z', '2031-03-30T02:00:00Z'],
    ['at a time that comes twice', '30 2 * * *', '20m', '2031-10-26T00:30:00Z', '2031-10-26T00:50:00Z'],
    ['on days that follow each other', '0 0 * * SAT,SUN', '24h', '2031-01-10T23:00:00Z', '2031-01-12T23:00:00Z'],
  ])('holds from its first moment until its last, %s', ([, schedule, duration, from, until]) => {
    // A controller that starts at any of these moments must agree with one that has run all along.
    const running = { ...BERLIN, schedule, duration };
    for (const freeze of [() => running, () => ({ ...running })]) {
      expect(freezeAt(freeze(), at(from) - 1)).toMatchObject({ isActive: false, changesAt: at(from) });
      for (const now of [at(from), at(from) + 600_500, at(until) - 1])
        expect(freezeAt(freeze(), now)).toMatchObject({ isActive: true, changesAt: at(until) });
      for (const now of [at(until), at(until) + 2_700_000]) expect(freezeAt(freeze(), now).isActive).toBe(false);
    }
  });

  test('whose times always overlap has no end, and is looked at again', () => {
    const now = at('2031-01-10T15:00:00Z');
    const { isActive, changesAt, knownUntil } = freezeAt({ reason: 'x', schedule: '* * * * *', duration: '1h' }, now);
    expect([isActive, changesAt, knownUntil - now]).toEqual([true, Infinity, 101 * 60_000]);
  });

  test('with dates holds from the first until the second, and without them for good', () => {
    const dates = { reason: 'x', from: '2031-01-01T00:00:00+01:00', until: '2031-01-02T00:00:00Z' };
    const times = [at(dates.from) - 1, at(dates.from), at(dates.until) - 1, at(dates.until)];
    expect(times.map((now) => freezeAt(dates, now).isActive)).toEqual([false, true, true, false]);
    expect(freezeAt({ reason: 'x' }, 0)).toMatchObject({ isActive: true, changesAt: Infinity });
  });
});

describe('a policy', () => {
  const problemsOf = (spec, namespace = 'home') =>
    checkPolicy({ apiVersion: '', kind: '', metadata: { name: 'rules', namespace }, spec }, 'home').map(
      describeProblem,
    );
  const freeze = (fields) => ({ freezes: [{ reason: 'x', ...fields }] });
  const weekly = (fields) => freeze({ schedule: '0 16 * * FRI', duration: '64h', ...fields });

  test('is valid with every field, and with none', () => {
    const groups = ['a'];
    const strategy = { canary: { steps: [{ setWeight: 10 }] } };
    const all = { ...weekly(BERLIN), namespaceSelector: {}, approval: { groups }, override: { groups }, strategy };
    expect([problemsOf(all), problemsOf({})]).toEqual([[], []]);
  });

  test.for([
    [undefined, 'spec: is missing'],
    [freeze({ reason: ' ' }), 'spec.freezes[0].reason: is empty'],
    [freeze({ until: '2031-01-01T00:00:00' }), 'until: is "2031-01-01T00:00:00", not a time with its zone'],
    [freeze({ from: '2031-01-02T00:00:00Z', until: '2031-01-01T00:00:00Z' }), 'until: is not after from'],
    [freeze({ duration: '1h' }), 'duration: is set without schedule'],
    [weekly({ until: '2031-01-01T00:00:00Z' }), 'until: is set beside schedule'],
    [weekly({ duration: undefined }), 'duration: is missing'],
    [weekly({ duration: '64' }), 'duration: is "64", not a length of time'],
    [weekly({ duration: '2d' }), 'duration: is "2d", not a length of time'],
    [weekly({ schedule: '0 0 16 * * FRI' }), 'schedule: is "0 0 16 * * FRI", which names no time'],
    [weekly({ schedule: '0 0 31 2 *' }), 'schedule: is "0 0 31 2 *", which names no time'],
    [weekly({ schedule: '2031-01-01T00:00:00' }), 'which names no time'],
    [weekly({ timeZone: 'Europe/Bonn' }), 'timeZone: is "Europe/Bonn", not a time zone'],
    [{ freezes: Array(51).fill({ reason: 'x' }) }, 'spec.freezes: has 51 entries'],
    [{ approval: { groups: [] } }, 'spec.approval.groups: is empty'],
    [{ approval: { groups: ['a'], count: 0 } }, 'spec.approval.count: is 0'],
    [{ approval: { groups: ['a'], aboveWeight: 100 } }, 'spec.approval.aboveWeight: is 100'],
    [{ selector: { matchExpressions: [{ key: 'a', operator: 'in' }] } }, 'spec.selector.matchExpressions[0].operator'],
    [{ strategy: { canary: { steps: [{ setWeight: 120 }] } } }, 'spec.strategy.canary.steps[0].setWeight: is 120'],
  ] as const)('is refused with %j', ([spec, problem]) => {
    expect(problemsOf(spec)).toEqual([expect.stringContaining(problem)]);
  });

  test("may select namespaces only from the controller's", () => {
    expect(problemsOf({ namespaceSelector: {} }, 'shop')).toEqual([
      expect.stringContaining('move the policy to "home"'),
    ]);
  });
});
