// V8's defaults suit a program that computes. A controller mostly waits, and then runs a little of a lot of code.
import { setFlagsFromString } from 'node:v8';

/** From here on Node has Maglev, a compiler that gives most of the speed for a fraction of the work. */
const WITH_MAGLEV = 24;

/** Before the first request, since the HTTP parser is WebAssembly that is compiled then. */
export function tuneEngine(): void {
  const flags = [
    // With no memory limit in sight, the heap would grow to four times what is live before it is collected.
    '--heap-growing-percent=30',
    // The young generation is too small to be worth waking other threads for.
    '--no-parallel-scavenge',
    // Optimising the HTTP parser takes more memory than it could ever be worth.
    '--no-wasm-dynamic-tiering',
    '--no-wasm-tier-up',
  ];
  // The compiler's threads never give back the memory of their largest job, so it gets few jobs, and small ones.
  if (Number.parseInt(process.versions.node, 10) >= WITH_MAGLEV)
    flags.push('--no-turbofan', '--no-maglev-inlining', '--invocation-count-for-maglev=1000');
  for (const flag of flags) setFlagsFromString(flag);
}
