// What snapshots of configuration cost. Usage: npm run bench:config [-- untracked | tracked]
import { OLDEST_NODE } from '../fleet/image.ts';
import { hardware } from '../fleet/report.ts';
import { tracked } from './tracked.ts';
import { untracked } from './untracked.ts';

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  throw new Error(`the image's flags would mislead on Node ${process.version}; use Node ${OLDEST_NODE} or later`);
}
const chosen = Object.entries({ untracked, tracked }).filter(([name]) => name === (process.argv[2] ?? name));
if (chosen.length === 0) throw new Error('name untracked or tracked, or nothing for both');

console.log(`${hardware()}. Medians.`);
for (const [, measure] of chosen) {
  const { report, faults } = await measure();
  console.log(`\n${report}`);
  for (const fault of faults) console.error(`Failed: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
