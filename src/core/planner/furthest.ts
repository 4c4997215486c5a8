/** The whole number nearest `to` that is allowed, on the way there from `from`. All that come before it must be allowed too. */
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
