import { POD_HASH } from '../../../api/labels.ts';
import type { LabelSelector } from '../../../api/objects.ts';
import type { PodSelection } from '../../../core/model/guard.ts';

/** The narrowest selector that has the pods of them all, which have the same hash label. It can test only the labels that each of them has. */
export function selectorOf(selections: readonly PodSelection[]): LabelSelector {
  const oneOf = (key: string, values: string[]): NonNullable<LabelSelector['matchExpressions']>[number] => ({
    key,
    operator: 'In',
    values: [...new Set(values)],
  });
  const keys = Object.keys(selections[0]?.labels ?? {}).filter((key) =>
    selections.every(({ labels }) => key in labels),
  );
  return {
    matchExpressions: [
      oneOf(
        selections[0]?.hashLabel ?? POD_HASH,
        selections.flatMap(({ hashes }) => hashes),
      ),
      ...keys.map((key) =>
        oneOf(
          key,
          selections.map(({ labels }) => labels[key] ?? ''),
        ),
      ),
    ],
  };
}
