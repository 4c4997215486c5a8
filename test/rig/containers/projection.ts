import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';

/**
 * Writes a volume as a kubelet does. Each file is a link into `..data`, which is a link to the current folder.
 * An update renames a new link over `..data` and deletes the former folder, so no file is ever written to twice.
 */
export function project(volume: string, files: Record<string, string>): void {
  mkdirSync(volume, { recursive: true });
  const data = join(volume, '..data');
  const former = existsSync(data) ? readlinkSync(data) : undefined;

  const current = mkdtempSync(join(volume, '..version-'));
  chmodSync(current, 0o755);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(current, name), content);
  symlinkSync(basename(current), `${data}_tmp`);
  renameSync(`${data}_tmp`, data);

  if (former) rmSync(join(volume, former), { recursive: true });
  else for (const name of Object.keys(files)) symlinkSync(join('..data', name), join(volume, name));
}
