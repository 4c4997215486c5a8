// Reading on past an object that cannot be used, so that a retreat can go on with those that remain.
import { type Routing, type Splitter, UnusableObject } from './router.ts';

/** Where a fault is reported. Without one, it is thrown. */
export type OnFault = ((fault: UnusableObject) => void) | undefined;

export function report(onFault: OnFault, fault: UnusableObject): void {
  if (!onFault) throw fault;
  onFault(fault);
}

/** Undefined once its fault has been reported. */
export function attempt<T>(onFault: OnFault, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    report(onFault, error);
    return undefined;
  }
}

/**
 * Reads one object. If that fails, it reports the fault and reads what a retreat needs: the rules that are sound, and the
 * managed routes that are on record. `read` passes a rule's fault to `onRuleFault`, and throws if no rule is left.
 */
export function salvage<T extends Splitter>(
  routing: Routing,
  onFault: OnFault,
  read: (routing: Routing, onRuleFault: OnFault) => T,
): T[] {
  const whole = attempt(onFault, () => read(routing, undefined));
  if (whole) return [whole];
  const { managedRoutes: _, ...config } = routing.config;
  const ignore = (): void => {};
  const rest = attempt(ignore, () => read({ ...routing, config }, ignore));
  return rest ? [addingNoRoute(rest)] : [];
}

/** For an object that may be unable to carry a managed route. Those that it has can stay, or be removed. */
export function addingNoRoute<T extends Splitter>(splitter: T): T {
  const withSplit: Splitter['withSplit'] = (split) =>
    splitter.withSplit({ ...split, routes: split.routes.filter(({ name }) => splitter.routes.includes(name)) });
  return { ...splitter, withSplit };
}
