/** A pass writes the same time many times over, and formatting it is slow. */
let last = { ms: Number.NaN, text: '' };

/** RFC 3339 with milliseconds, for a time from which a wait is counted. */
export function timestamp(ms: number): string {
  if (ms !== last.ms) last = { ms, text: new Date(ms).toISOString() };
  return last.text;
}

/** RFC 3339 in whole seconds, as Kubernetes writes the times of conditions. */
export function timestampInSeconds(ms: number): string {
  return `${timestamp(ms).slice(0, 19)}Z`;
}

/** Undefined for a missing or unreadable time, which restarts whatever wait it stood for. */
export function parseTime(text: string | undefined): number | undefined {
  const ms = text === undefined ? Number.NaN : Date.parse(text);
  return Number.isNaN(ms) ? undefined : ms;
}

/** The first of these times that is still to come. */
export function nextOf(now: number, times: readonly (number | undefined)[]): number | undefined {
  const next = Math.min(...times.filter((time): time is number => time !== undefined && time > now));
  return Number.isFinite(next) ? next : undefined;
}
