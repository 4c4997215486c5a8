const FNV_OFFSET_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** What Kubernetes' safe alphabet, which cannot spell words, makes of the digits 0 to 9. */
const SAFE_DIGITS = '456789bcdf';

/** The 32-bit FNV-1a hash of the text in UTF-8, as 1 to 10 characters that are safe in names and labels. */
export function safeHash(text: string): string {
  let hash = FNV_OFFSET_BASIS;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, FNV_PRIME);
  return String(hash >>> 0).replace(/\d/g, (digit) => SAFE_DIGITS.charAt(Number(digit)));
}
