// Part of `npm run lint`. The folder to check is `src`, unless an argument names another.
import { importFaults, readSources } from './imports.ts';
import { LAYERS } from './layers.ts';

const faults = importFaults(readSources(process.argv[2] ?? 'src'), LAYERS);
for (const fault of faults) console.error(`${fault}\n`);
if (faults.length > 0) process.exitCode = 1;
