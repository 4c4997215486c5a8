// Rules that send requests to the stable backend whatever the weight. The stable revision must keep its pods for them.
import { describeRef, type Ref } from '../api/kinds.ts';
import type { Reading, Routing, Splitter } from './router.ts';

/** A splitter whose object may have rules that it does not weight. */
export interface SharedSplitter extends Splitter {
  /** The places of those that lead to the stable backend, such as `spec.rules[1]`. */
  stableOnly: string[];
}

export function describeRule(ref: Ref, place: string): string {
  return `${place} of ${describeRef(ref)}`;
}

export function readingOf(splitters: SharedSplitter[]): Reading {
  const stableOnlyRules = splitters.flatMap(({ ref, stableOnly }) =>
    stableOnly.map((place) => describeRule(ref, place)),
  );
  return { splitters, selectors: [], stableOnlyRules };
}

/** The Services that select the stable revision. With `pingPong` there may be two. */
export function stableServices({ services, fixedServices }: Routing): string[] {
  return [services.stable, fixedServices?.stable].flatMap((name) => name || []);
}

/** The places of the entries that pass the test, in the list at `path`. */
export function placesOf<T>(path: string, list: readonly T[] | undefined, test: (each: T) => boolean): string[] {
  return (list ?? []).flatMap((each, index) => (test(each) ? `${path}[${index}]` : []));
}
