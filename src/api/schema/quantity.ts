/** A Kubernetes quantity, such as `500m`, `1e3` or `512Mi`, as a number. Undefined for anything else. */
export function parseQuantity(value: unknown): number | undefined {
  const [, digits, unit = '', binary] = /^([+-]?[\d.]+(?:e[+-]?\d+)?)([numkKMGTPE])?(i)?$/.exec(String(value)) ?? [];
  if (digits === undefined) return undefined;
  const power = unit === '' ? 0 : 'num kMGTPE'.indexOf(unit === 'K' ? 'k' : unit) - 3;
  return Number((Number(digits) * (binary ? 1024 : 1000) ** power).toPrecision(15));
}

/** In a syntax that both JavaScript and the API server read. An API server takes a unit with no digits for zero. */
export const QUANTITY_PATTERN = String.raw`^\s*[+-]?\d*(\.\d*)?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$`;
const QUANTITY = new RegExp(QUANTITY_PATTERN);

/** Whether an API server would read it. */
export function isQuantity(value: unknown): boolean {
  if (typeof value !== 'string') return typeof value === 'number';
  const text = value.trim();
  return text !== '' && QUANTITY.test(text);
}
