// What a person must mend. Each is a condition for as long as it lasts, and a Warning when it begins or changes.
import { describeProblem } from '../../api/problem.ts';
import { isLost } from '../rollout/revisions.ts';
import type { Scene } from '../rollout/scene.ts';
import { describeUnselected } from '../traffic/selection.ts';
import type { Finding } from './conditions.ts';
import { invalidSpec } from './invalid.ts';

export const TROUBLES: readonly string[] = ['InvalidSpec', 'StableLost', 'ServiceSelectsNoPods'];

export function troublesOf(scene: Scene): Finding[] {
  return [stableLost(scene), specFault(scene), unselected(scene)].filter((finding) => finding !== undefined);
}

export function specFault({ problems, faults }: Scene): Finding | undefined {
  const all = [...problems, ...faults.flatMap((fault) => fault.problems.map(describeProblem))];
  return all.length > 0 ? invalidSpec(all) : undefined;
}

export function stableLost({ stable, current, course, get }: Scene): Finding | undefined {
  if (stable === current || !isLost(stable) || course.promoteFull) return undefined;
  const cause = get(stable.ref)
    ? 'another ReplicaSet has its name; delete that one'
    : 'no record has its pod template; apply that template again';
  return trouble(
    'StableLost',
    `the stable ReplicaSet ${JSON.stringify(stable.ref.name)} is gone and ${cause}, ` +
      `or accept revision ${current.number} with \`serin promote --full\``,
  );
}

/** A selector that does not fit the template either is a fault in the spec, and is reported as that. */
export function unselected(scene: Scene): Finding | undefined {
  const message = scene.problems.length === 0 ? describeUnselected(scene) : undefined;
  return message === undefined ? undefined : trouble('ServiceSelectsNoPods', message);
}

function trouble(type: string, message: string): Finding {
  return { type, status: 'True', reason: type, message };
}
