export { counted, duration, percent } from '../../api/words.ts';

// Controls, line separators, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Text that cannot move the cursor or start a line. The escapes are also JSON's. */
export function printable(text: string): string {
  return text.replaceAll(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JSON.stringify alone lets through some characters that terminals act on. */
export function jsonLines(value: object): string[] {
  return JSON.stringify(value, null, 2).split('\n').map(printable);
}
