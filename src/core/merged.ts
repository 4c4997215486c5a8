/**
 * `{ ...base, ...more }`, for code that runs in every pass. Node 20 gives the result of a literal that opens with a spread a
 * hidden class of its own for each key that is added, which is many times slower, both to make and to read.
 */
export function merged<A extends object, B extends object>(base: A | undefined, more: B): Omit<A, keyof B> & B {
  return Object.assign({}, base, more);
}
