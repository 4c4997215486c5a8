import type { Runtime } from '../../runtime/runtime.ts';

/** The dashboard has no cluster of its own: each visitor brings one. Its signal aborts when it must stop. */
export type Tools = Omit<Runtime, 'cluster'>;
