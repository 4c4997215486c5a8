import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { verdictOn } from '../../../src/core/judge/explain.ts';
import { DEFAULT_CRITERIA, EMPTY_LEDGER, evidenceIn, judge, record } from '../../../src/core/judge/judge.ts';
import { logLikelihoodRatios } from '../../../src/core/judge/likelihood.ts';
import { DOUBLED, HEALTHY, simulate, windowsOf } from './simulate.ts';

const window = (c, n, b, m) => ({ canary: { bad: c, total: n }, baseline: { bad: b, total: m } });
const ledgerOf = (windows, criteria = DEFAULT_CRITERIA) =>
  [...windows].reduce((ledger, each) => record(ledger, each, criteria), EMPTY_LEDGER);

describe('one window', () => {
  test('of 12 bad in 600 against 54 in 5,400 is evidence of 3.23325', () => {
    expect(evidenceIn(ledgerOf([window(12, 600, 54, 5400)]).worse, 1)).toBeCloseTo(3.23325, 5);
  });

  const choose = (n, k) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
  const side = fc.nat(60).chain((total) => fc.tuple(fc.nat(total), fc.constant(total)));

  test('agrees with the whole sum', () => {
    const property = fc.property(
      side,
      side,
      fc.constantFrom(1, 1.5),
      fc.constantFrom(0.25, 10),
      ([c, n], [b, m], psi, g) => {
        const z = (x) =>
          Array.from({ length: n + 1 }, (_, j) => choose(n, j) * choose(m, c + b - j) * x ** j).reduce((s, t) => s + t);
        const expected = c * Math.log(g) - Math.log(z(psi * g)) + Math.log(z(psi));
        expect(logLikelihoodRatios(window(c, n, b, m), psi, [g])[0]).toBeCloseTo(expected, 7);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test.each([window(0, 600, 0, 5400), window(0, 0, 50, 5400), window(50, 600, 0, 0), window(9, 9, 90, 90)])(
    'with nothing to compare is no evidence: %j',
    (each) => expect(judge(ledgerOf([each]), DEFAULT_CRITERIA).evidence.toFail).toBeCloseTo(1, 9),
  );

  test.each([
    [window(1e7, 1e9, 9e7, 9e9), 'tolerable'],
    [window(2e7, 1e9, 9e7, 9e9), 'worse'],
  ])('of billions is judged, and stays finite: %j', (each, verdict) => {
    const ledger = ledgerOf([each]);
    expect(JSON.stringify(ledger)).not.toContain('null');
    expect(judge(ledger, DEFAULT_CRITERIA).verdict).toBe(verdict);
  });
});

test.each([1, 5, 20])('bursts of %i are measured, whatever the difference between the sides', (burst) => {
  const windows = windowsOf({ burst, share: 0.5, ratio: 1.5, requests: 20_000 }, 1);
  const { dispersion } = judge(ledgerOf(windows), DEFAULT_CRITERIA);
  expect(Math.abs(dispersion / burst - 1)).toBeLessThan(0.3);
});

test('failing wins a tie', () => {
  const { verdict, evidence } = judge(ledgerOf([window(130_000, 1e7, 100_000, 1e7)]), DEFAULT_CRITERIA);
  expect([verdict, evidence.toPass > 20]).toEqual(['worse', true]);
});

test('with no errors anywhere, only cleanRate can pass a canary', () => {
  const verdict = (criteria) => judge(ledgerOf([window(0, 50_000, 0, 50_000)], criteria), criteria).verdict;
  expect([verdict(DEFAULT_CRITERIA), verdict({ ...DEFAULT_CRITERIA, cleanRate: 0 })]).toEqual(['clean', 'undecided']);
});

test('each verdict is explained', () => {
  const settings = { ...DEFAULT_CRITERIA, windowMs: 1000, lagMs: 0, deadlineMs: 30_000 };
  const explain = (each, times) => {
    const { phase, final, message } = verdictOn(ledgerOf(Array(times).fill(each)), settings);
    return `${phase}${final ? ', final' : ''}: ${message}`;
  };
  expect([
    explain(window(12, 600, 54, 5400), 1),
    explain(window(12, 600, 54, 5400), 5),
    explain(window(6, 600, 54, 5400), 12),
    explain(window(0, 50_000, 0, 50_000), 1),
    explain(window(0, 0, 1, 100), 30),
  ]).toMatchInlineSnapshot(`
    [
      "Inconclusive: no verdict yet: in 1 window the canary had 12 bad of 600 (2%) and the baseline 54 bad of 5400 (1%). The evidence to fail is 0.9 (20 is needed) and to pass is 0.5 (20 is needed), allowing for bursts of 10",
      "Failed, final: the canary is worse than the baseline: in 5 windows the canary had 60 bad of 3000 (2%) and the baseline 270 bad of 27000 (1%). The evidence to fail is 44.7 (20 is needed), allowing for bursts of 2",
      "Successful, final: the canary is less than 50% worse than the baseline: in 12 windows the canary had 72 bad of 7200 (1%) and the baseline 648 bad of 64800 (1%). The evidence to pass is 50.9 (20 is needed), with no sign of bursts",
      "Successful, final: the canary's rate of bad requests is below 0.1%: in 1 window the canary had 0 bad of 50000 (0%) and the baseline 0 bad of 50000 (0%). The evidence to pass is 41.2 (20 is needed), allowing for bursts of 10",
      "Inconclusive, final: no verdict by the deadline, so give it more traffic, time or tolerance: in 30 windows the canary had no requests and the baseline 30 bad of 3000 (1%). The evidence to fail is 1 (20 is needed) and to pass is 1 (20 is needed), allowing for bursts of 10",
    ]
  `);
});

// docs/reference/judge.md has the figures for 2,000 runs, which the full suite repeats.
describe('with its defaults', () => {
  const full = process.env.SERIN_FULL;
  const runs = full ? 2000 : 150;
  const some = (cases) =>
    Object.entries<any>(cases).filter(([name]) => full || /^(independent errors|bursts of 5)$/.test(name));

  test.each(some(HEALTHY))('it fails at most 1 in 20 healthy canaries: %s', (_, conditions) => {
    const { failed, passed } = simulate(conditions, runs);
    expect(failed).toBeLessThanOrEqual(0.05);
    expect(passed).toBeGreaterThan(0.8);
  });

  test.each(some(DOUBLED))('it catches 19 in 20 doubled error rates: %s', (_, conditions) => {
    expect(simulate(conditions, runs).failed).toBeGreaterThanOrEqual(0.95);
  });

  test('it would not keep that bound without allowing for bursts', () => {
    expect(simulate({ burst: 5 }, runs, true).failed).toBeGreaterThan(0.15);
  });
});
