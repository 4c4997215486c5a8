// The list is for whoever is on call, so it begins with what needs a person.
import type { Row } from '../../protocol/messages.ts';
import { toneOfStanding } from '../parts/phase.tsx';

export const GROUPS = ['Needs a person', 'Under way', 'At rest'] as const;

export function keyOf({ namespace, name }: Row): string {
  return `${namespace}/${name}`;
}

export function groupOf({ standing }: Row): (typeof GROUPS)[number] {
  if (standing.needsPerson) return 'Needs a person';
  return standing.state === 'healthy' ? 'At rest' : 'Under way';
}

const { compare } = new Intl.Collator('en', { numeric: true });

/** Failures come before waits, and of each the one that has gone on longest. The other groups keep still, in order of name. */
export function byUrgency(a: Row, b: Row): number {
  const since = ({ standing }: Row): number => (standing.needsPerson && Date.parse(standing.since ?? '')) || 0;
  const hasFailed = ({ standing }: Row): boolean => toneOfStanding(standing) === 'bad';
  return (
    GROUPS.indexOf(groupOf(a)) - GROUPS.indexOf(groupOf(b)) ||
    Number(hasFailed(b)) - Number(hasFailed(a)) ||
    since(a) - since(b) ||
    compare(a.name, b.name) ||
    compare(a.namespace, b.namespace)
  );
}
