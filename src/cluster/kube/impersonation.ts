// The headers by which a request acts as another user.
import { isRecord } from '../../api/merge-patch.ts';
import type { User } from './entries.ts';
import type { Overrides } from './overrides.ts';

/** Each flag replaces one field of the kubeconfig's user, and leaves the others. */
export function impersonation({ name, written }: User, flags: Overrides, source: string): Record<string, string[]> {
  const place = `of user "${name}" in ${source}`;
  const texts = (field: string, value: unknown): string[] => {
    if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value;
    throw new Error(`The ${field} ${place} must be a list of strings, such as [developers].`);
  };
  const text = (field: string, flag: string | undefined): string[] => {
    const value = flag || (written?.[field] ?? '');
    if (typeof value === 'string') return value ? [value] : [];
    throw new Error(`The ${field} ${place} must be a string. Put it in quotes.`);
  };
  const extra = written?.['as-user-extra'] ?? {};
  if (!isRecord(extra)) throw new Error(`The as-user-extra ${place} must be a map, such as {scopes: [view]}.`);

  const user = text('as', flags.as);
  const details: [string, string[]][] = [
    ['uid', text('as-uid', flags.asUid)],
    ['group', flags.asGroup?.length ? flags.asGroup : texts('as-groups', written?.['as-groups'] ?? [])],
    ...Object.entries(extra).map(([key, values]): [string, string[]] => [
      `extra-${escaped(key)}`,
      texts(`as-user-extra.${key}`, values ?? []),
    ]),
  ];
  const given = details.filter(([, values]) => values.length > 0);
  if (user.length > 0) {
    const all: [string, string[]][] = [['user', user], ...given];
    return Object.fromEntries(all.map(([header, values]) => [`impersonate-${header}`, values.map(asUtf8)]));
  }
  if (flags.asGroup?.length || flags.asUid) throw new Error('--as-group and --as-uid need a user; add --as NAME.');
  if (given.length === 0) return {};
  throw new Error(
    `The as-groups, as-uid and as-user-extra ${place} need a user to act as. Add "as", or pass --as NAME.`,
  );
}

/** A key such as `example.com/team` is no header's name until it is percent-encoded. */
function escaped(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

/** undici writes each character of a header as one byte. */
function asUtf8(text: string): string {
  return Buffer.from(text).toString('latin1');
}
