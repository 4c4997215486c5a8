import { onTestFinished } from 'vitest';
import { parseManifests } from '../../src/manifests/manifests.ts';
import { Stage } from '../../src/plan/stage.ts';
import { surroundingsOf } from '../../src/plan/surroundings.ts';
import { yaml } from './fixtures.ts';

/** A stage on which the Rollout is healthy, in the namespace `shop`. */
export async function staged(written, ...objects) {
  const metadata = { name: 'web', namespace: 'shop' };
  const manifests = parseManifests('web.yaml', yaml({ ...written, metadata }, ...objects));
  const object: any = manifests[0].object;
  const others = surroundingsOf(object, manifests[0], manifests).map(({ ref, object }) => ({ kind: ref.kind, object }));
  const stage = new Stage({ rollout: object, others }, 10);
  onTestFinished(() => stage.close());
  await stage.run(() => false);
  return stage;
}
