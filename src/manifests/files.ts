import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/** As kubectl reads it: UTF-8, or UTF-16 with a byte order mark, which is what `>` writes in Windows PowerShell. */
export function textOf(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** False too for a path that cannot be looked at: reading it says why. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Such as `<(helm template .)`, which is another command's output. */
export function isPipe(path: string): boolean {
  return !statSync(path).isFile();
}

/** A folder's YAML and JSON files and its folders, by name. Links to folders are not followed, since they may loop. */
export function entriesOf(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .filter((entry) => entry.isDirectory() || (MANIFEST_NAME.test(entry.name) && !leadsToFolder(folder, entry)))
    .map(({ name }) => join(folder, name))
    .sort();
}

function leadsToFolder(folder: string, entry: { name: string; isSymbolicLink(): boolean }): boolean {
  return entry.isSymbolicLink() && isFolder(join(folder, entry.name));
}
