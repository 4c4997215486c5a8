import { COLLECTIONS } from './collections.ts';
import { ENCODINGS } from './encodings.ts';
import type { Functions } from './function.ts';
import { LOGIC } from './logic.ts';
import { NUMBERS } from './numbers.ts';
import { STRINGS } from './strings.ts';
import { TIMES } from './times.ts';

/** Go's own, and Sprig's (https://masterminds.github.io/sprig). None reads the environment, a file or the network. */
export const FUNCTIONS: Functions = { ...LOGIC, ...STRINGS, ...ENCODINGS, ...NUMBERS, ...COLLECTIONS, ...TIMES };
