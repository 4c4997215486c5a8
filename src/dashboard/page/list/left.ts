// Where the visitor left the list, so that Back and the breadcrumb return to the same rows in the same place.

interface Left {
  /** The namespace and the query. */
  address: string;
  search: string;
  scrollY: number;
  /** How many rows had been drawn, without which the page would be too short to scroll back. */
  drawn?: number;
  /** The address of the Rollout that was opened. */
  opened?: string;
}

let left: Left | undefined;

export function leave(namespace: string, place: Pick<Left, 'drawn' | 'opened'> = {}): void {
  left = { address: namespace + location.search, search: location.search, scrollY, ...place };
}

/** Undefined unless the list is now at the address at which it was left. */
export function leftAt(namespace: string): Left | undefined {
  return left?.address === namespace + location.search ? left : undefined;
}

export function forgetPlace(): void {
  if (left) left = { ...left, address: '' };
}

export function lastSearch(): string {
  return left?.search ?? '';
}
