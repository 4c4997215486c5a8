// Managed fields are half of an object's bytes, and half of the time that it takes to parse. Serin reads none.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const NO_BRACKET = String.raw`[^"[\]]*`;
/** Inside a string these quotes would be escaped. The entries hold no lists, so the first bracket outside a string is the end. */
const MANAGED_FIELDS = new RegExp(
  String.raw`,"managedFields":\[\{(?=[^{]*"fieldsType":"FieldsV1")${NO_BRACKET}(?:${STRING}${NO_BRACKET})*\]`,
  'g',
);

/** Takes and gives JSON. Those that are not written as an API server writes them stay. */
export function withoutManagedFields(json: string): string {
  return json.replace(MANAGED_FIELDS, '');
}
