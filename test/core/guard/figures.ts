// Prints the table of docs/reference/guard.md: `npm run guard:figures -- [RUNS] [PART OF A CASE'S NAME]`.
import { duration } from '../../../src/api/words.ts';
import { CASES, type Result, release } from './releases.ts';

const [runs = '2000', filter = ''] = process.argv.slice(2);

console.log('| Release | Promoted | Aborted | Still held | Held at some time | Median time | 99th percentile |');
console.log('|---|--:|--:|--:|--:|--:|--:|');
for (const [name, conditions] of Object.entries(CASES).filter(([each]) => each.includes(filter))) {
  const results: Result[] = [];
  for (let seed = 1; seed <= Number(runs); seed++) results.push(await release(conditions, seed));
  const count = (test: (result: Result) => boolean) => results.filter(test).length;
  const times = results.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const cells = [
    name,
    ...['promoted', 'aborted', 'held'].map((end) => count((result) => result.end === end)),
    count(({ wasHeld }) => wasHeld),
    ...[0.5, 0.99].map((part) => duration(times[Math.floor(times.length * part)])),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
