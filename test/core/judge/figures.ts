// Prints the tables of docs/reference/judge.md: `npm run judge:figures`.
import { BEYOND, DOUBLED, HEALTHY, OTHERS, simulate } from './simulate.ts';

const RUNS = Number(process.argv[2] ?? 2000);

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

for (const [title, cases] of Object.entries({ healthy: HEALTHY, doubled: DOUBLED, other: OTHERS, beyond: BEYOND })) {
  console.log(`\n| ${title} | failed | passed | inconclusive | windows | plain: failed | plain: windows |`);
  console.log('|---|---|---|---|---|---|---|');
  for (const [name, conditions] of Object.entries(cases)) {
    const { failed, passed, inconclusive, windows } = simulate(conditions, RUNS);
    const plain = simulate(conditions, RUNS, true);
    const cells = [name, ...[failed, passed, inconclusive].map(percent), windows, percent(plain.failed), plain.windows];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
