import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/** False too for a path that cannot be looked at: reading it says why. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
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
