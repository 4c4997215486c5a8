import type { Builtin } from './builtin.ts';
import { COLLECTIONS } from './collections.ts';
import { CONVERSIONS } from './conversions.ts';
import { NUMBERS } from './numbers.ts';
import { STRINGS } from './strings.ts';
import { TIMES } from './times.ts';

export const BUILTINS: Readonly<Record<string, Builtin>> = {
  ...COLLECTIONS,
  ...CONVERSIONS,
  ...NUMBERS,
  ...STRINGS,
  ...TIMES,
};
