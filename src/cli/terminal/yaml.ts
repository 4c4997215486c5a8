import { stringify } from 'yaml';
import { printable } from './text.ts';

/** The escapes that `printable` adds mean what they should only within double quotes. */
export function yamlLines(data: unknown): string[] {
  let isPlain = true;
  JSON.stringify(data, (key, value) => {
    const text = (key + (typeof value === 'string' ? value : '')).replaceAll('\n', '');
    isPlain &&= printable(text) === text;
    return value;
  });
  const style = { version: '1.1', lineWidth: 0, sortMapEntries: true, aliasDuplicateObjects: false } as const;
  return stringify(data, isPlain ? style : { ...style, defaultStringType: 'QUOTE_DOUBLE' })
    .slice(0, -1)
    .split('\n');
}
