import type { ReactNode } from 'react';

/** The server's limit. Importing it would bring the schemas, and zod, into the page. */
const LONGEST_REASON = 200;

export function ReasonField(): ReactNode {
  return (
    <label className="field">
      Reason
      <input name="reason" required pattern=".*\S.*" maxLength={LONGEST_REASON} autoComplete="off" />
    </label>
  );
}
