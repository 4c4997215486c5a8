const NANOSECONDS: Record<string, number> = {
  ns: 1,
  us: 1e3,
  '\u00b5s': 1e3,
  '\u03bcs': 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[u\u00b5\u03bc]s|ms|s|m|h)/gy;

/** Durations are 32-bit seconds in the Rollout's API: about 68 years. */
export const MAX_DURATION_SECONDS = 2 ** 31 - 1;

/**
 * Reads whole seconds (`30`, `"30"`) or Go's syntax (`"1h30m"`, `"1.5s"`). Undefined for anything else, and for a
 * duration that is negative or too long.
 */
export function durationMs(value: string | number): number | undefined {
  const unsigned = String(value).replace(/^[+-]/, '');
  const ms = /^\d+$/.test(unsigned) ? Number(unsigned) * 1000 : sumOfTerms(unsigned);
  if (ms === undefined || ms > MAX_DURATION_SECONDS * 1000) return undefined;
  return ms > 0 && String(value).startsWith('-') ? undefined : ms;
}

function sumOfTerms(text: string): number | undefined {
  let nanoseconds = 0;
  let read = 0;
  for (const [term, amount, unit = ''] of text.matchAll(TERM)) {
    nanoseconds += Number(amount) * (NANOSECONDS[unit] ?? 0);
    read += term.length;
  }
  return read > 0 && read === text.length ? Math.round(nanoseconds / 1e6) : undefined;
}
