// Managed fields are half of an object's bytes, and half of the time that it takes to parse. Serin reads none.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const NO_BRACKET = String.raw`[^"[\]]*`;
/** Inside a string these quotes would be escaped. The entries hold no lists, so the first bracket outside a string is the end. */
const MANAGED_FIELDS = new RegExp(
  String.raw`,"managedFields":\[\{(?=[^{]*"fieldsType":"FieldsV1")${NO_BRACKET}(?:${STRING}${NO_BRACKET})*\]`,
);

/** An object, a list or a watch event. Objects lose their own managed fields, unless one also holds a copy of some. */
export function parseWithoutManagedFields(json: string): unknown {
  const pieces = json.split(MANAGED_FIELDS);
  const parsed = JSON.parse(pieces.join(''));
  return pieces.length - 1 > (parsed?.items?.length ?? 1) ? JSON.parse(json) : parsed;
}
