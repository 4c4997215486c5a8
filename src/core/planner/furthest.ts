/**
 * The allowed whole number that is nearest `to`, on the way there from `from`. It is `from`, unchecked, if no other is allowed.
 * The search halves the range, so every number before an allowed one must be allowed too.
 */
export function furthest(from: number, to: number, isAllowed: (value: number) => boolean): number {
  if (from === to || isAllowed(to)) return to;
  let [allowed, refused] = [from, to];
  while (Math.abs(refused - allowed) > 1) {
    const middle = Math.trunc((allowed + refused) / 2);
    if (isAllowed(middle)) allowed = middle;
    else refused = middle;
  }
  return allowed;
}
