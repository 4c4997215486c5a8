// Text that is copied from a web page, a chat or a word processor may hold characters that look like a space, or like nothing.
// YAML takes them for letters.

/** As a character class. */
export const ODD_SPACE = String.raw`[\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]`;

const ZERO_WIDTH = /[\u200b\u2060\ufeff]/;
const ANYWHERE = new RegExp(ODD_SPACE);

/** The name of the first one in the text and the fix, to follow "has". It repeats nothing else of the text. */
export function describeOddSpace(text: string): string | undefined {
  const [found] = ANYWHERE.exec(text) ?? [];
  if (found === undefined) return undefined;
  const code = `U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  if (ZERO_WIDTH.test(found)) return `an invisible character (${code}); delete it`;
  const name = found === '\u00a0' ? 'a no-break space' : 'a special space';
  return `${name} (${code}), which YAML does not take for a space; type an ordinary space in its place`;
}
