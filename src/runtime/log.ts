import type { KubeObject } from '../api/objects.ts';

type Entry = (fields: object, message: string) => void;

/** Messages are constant, so that they can be searched for. What varies goes in the fields. */
export interface Log {
  debug: Entry;
  info: Entry;
  warn: Entry;
  error: Entry;
}

const ignore: Entry = () => {};

export const silentLog: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** The same log, with these fields in every entry. */
export function withFields(log: Log, fields: object): Log {
  const at =
    (level: keyof Log): Entry =>
    (own, message) =>
      log[level]({ ...fields, ...own }, message);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** How an entry names an object: `{ analysisRun: 'shop/web-1' }`. */
export function fieldFor({ kind, metadata }: KubeObject): Record<string, string> {
  return { [kind.charAt(0).toLowerCase() + kind.slice(1)]: `${metadata.namespace}/${metadata.name}` };
}

/** Only the message: an error's other fields may hold a request, and with it credentials. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
