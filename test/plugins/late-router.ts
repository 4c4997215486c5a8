// A router plugin as the controller sees one on another thread, but on the virtual clock.
import { sleep } from '../../src/cluster/clock.ts';
import { answeringWith } from '../../src/controllers/plugins/answering.ts';
import { guardedRouter } from '../../src/routers/plugins.ts';

/** `before` is awaited for each question, and may reject in the thread's place. */
export function answeringLate(plugin, clock, before = (_question): Promise<unknown> => sleep(clock, 5)) {
  const router = guardedRouter(plugin);
  const { name, configPath, needsStablePod } = router;
  const call = async (_, question, { signal }) => {
    signal.throwIfAborted();
    const copy = structuredClone(question);
    await before(copy);
    return answeringWith(router).answer(copy);
  };
  const routers = new Map([[configPath[1], { fields: { name, configPath, needsStablePod }, thread: { call } }]]);
  return { threads: { routers, metrics: new Map(), steps: new Map() }, absent: [] };
}
