/** A Kubernetes quantity, such as `500m`, `1e3` or `512Mi`, as a number. Undefined for anything else. */
export function parseQuantity(value: unknown): number | undefined {
  const [, digits, unit = '', binary] = /^([+-]?[\d.]+(?:e[+-]?\d+)?)([numkKMGTPE])?(i)?$/.exec(String(value)) ?? [];
  if (digits === undefined) return undefined;
  const power = unit === '' ? 0 : 'num kMGTPE'.indexOf(unit === 'K' ? 'k' : unit) - 3;
  return Number((Number(digits) * (binary ? 1024 : 1000) ** power).toPrecision(15));
}

/** Whether an API server would read it. It takes a unit with no digits for zero. */
export function isQuantity(value: unknown): boolean {
  if (typeof value !== 'string') return typeof value === 'number';
  return /^(?=.)[+-]?\d*(?:\.\d*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/.test(value.trim());
}
