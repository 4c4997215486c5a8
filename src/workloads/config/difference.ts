// Which keys differ between two contents of a ConfigMap or Secret.

import type { ConfigObject } from '../../api/objects.ts';

/** Only a ConfigMap's `data` has values here. Nothing of a Secret's value is told, not even its length. */
export interface KeyChange {
  key: string;
  change: 'added' | 'changed' | 'removed';
  before?: string;
  after?: string;
}

interface Entry {
  value: string;
  isBinary: boolean;
}

/** In the order of the keys. An object that does not exist has no keys. */
export function keyChanges(before: ConfigObject | undefined, after: ConfigObject | undefined): KeyChange[] {
  // Values are shown only for what says that it is a ConfigMap, so an object that lacks its kind gives nothing away.
  const showsValues = [before, after].every((object) => !object || object.kind === 'ConfigMap');
  const [earlier, later] = [entriesOf(before), entriesOf(after)];
  return [...new Set([...earlier.keys(), ...later.keys()])].sort().flatMap((key): KeyChange[] => {
    const [was, is] = [earlier.get(key), later.get(key)];
    if (was?.value === is?.value && was?.isBinary === is?.isBinary) return [];
    return [
      {
        key,
        change: !was ? 'added' : is ? 'changed' : 'removed',
        ...(showsValues && was && !was.isBinary && { before: was.value }),
        ...(showsValues && is && !is.isBinary && { after: is.value }),
      },
    ];
  });
}

/** A key that has moved to or from `binaryData` has a value on one side only, which would pass for an addition or a removal. */
export function hasValues({ change, before, after }: KeyChange): boolean {
  return (change === 'added' || before !== undefined) && (change === 'removed' || after !== undefined);
}

function entriesOf(object: ConfigObject | undefined): Map<string, Entry> {
  const entries = (map: Record<string, string> | undefined, isBinary: boolean): [string, Entry][] =>
    Object.entries(map ?? {}).map(([key, value]) => [key, { value, isBinary }]);
  return new Map([...entries(object?.data, false), ...entries(object?.binaryData, true)]);
}
