/** Remembers the result for each object for as long as the object lives. Sound because objects are never mutated. */
export function memoise<T extends object, R>(compute: (input: T) => R): (input: T) => R {
  const results = new WeakMap<T, R>();
  return (input) => {
    if (!results.has(input)) results.set(input, compute(input));
    return results.get(input) as R;
  };
}
