import type { Case, Happening } from './case.ts';
import { Random } from './random.ts';

/** The same case with a snapshot and a later restore. It draws from a stream of its own, and so changes nothing else. */
export function withEtcdRestore(seed: number, { setup, history }: Case): Case {
  const random = new Random(seed ^ 0x04000000);
  if (!random.chance(0.12)) return { setup, history };
  const when = (): Pick<Happening, 'afterMs' | 'afterWrites'> => ({
    afterMs: random.between(0, random.pick([200, 3000, 10_000, 60_000])),
    afterWrites: random.maybe(0.6, [1, 2, 3, 4, 5, 7, 10]),
  });
  const all = [...history];
  const updateAt = all.findIndex(({ type }) => type === 'update');
  let index = random.pick([updateAt, updateAt + 1, random.between(0, all.length)]);
  all.splice(index, 0, { type: 'etcd-snapshot', ...when() });
  for (let count = random.pick([1, 1, 1, 1, 2]); count > 0; count--) {
    index = random.between(Math.min(Math.max(index, updateAt + 1) + 1, all.length), all.length);
    const apiServer = random.pick(['restarted', 'restarted', 'running']);
    all.splice(index, 0, { type: 'etcd-restore', apiServer, overtaken: random.maybe(0.4, [true]), ...when() });
  }
  return { setup, history: all };
}
