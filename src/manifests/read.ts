import { createReadStream, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { entriesOf, isFolder } from './files.ts';
import { type Input, type Manifest, parseInput, whole } from './manifests.ts';
import { type Fault, LIMITS } from './source.ts';

export const STDIN = '<stdin>';

const MOST_BYTES = LIMITS.fileMiB * 2 ** 20;
const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'no such file; check the path',
  EACCES: 'cannot be read; check its permissions',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

/** A folder also holds other tools' settings, which need not even be valid YAML. */
const MANIFEST_KEY = /\b(?:kind|apiVersion)["']?\s*:/;

class TooLarge extends Error {
  override message = `is larger than the limit of ${LIMITS.fileMiB} MiB; pass only the Rollouts and their routes`;
}

/** The objects in some files and folders, in order. `-` is standard input. Throws InputError. */
export async function readManifests(paths: readonly string[]): Promise<Manifest[]> {
  return whole(await readInput(paths));
}

/** The same, but what cannot be read becomes a fault, and the rest is still read. */
export async function readInput(paths: readonly string[]): Promise<Input & { files: string[] }> {
  const inputs = new Map<string, Input & { file: string }>();
  const visit = async (path: string, named: boolean): Promise<void> => {
    const [key, file] = path === '-' && named ? [path, STDIN] : [resolve(path), path];
    if (inputs.has(key)) return;
    try {
      if (file !== STDIN && isFolder(path)) {
        for (const entry of entriesOf(path)) await visit(entry, false);
        return;
      }
      const bytes = await (file === STDIN ? readStream(process.stdin) : readFile(path));
      const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
      if (named || MANIFEST_KEY.test(text)) inputs.set(key, { file, ...parseInput(file, text) });
    } catch (error) {
      inputs.set(key, { file, manifests: [], faults: [unreadable(file, error)] });
    }
  };
  for (const path of paths) await visit(path, true);
  const all = [...inputs.values()];
  return {
    files: all.map(({ file }) => file),
    manifests: all.flatMap(({ manifests }) => manifests),
    faults: all.flatMap(({ faults }) => faults),
  };
}

function unreadable(where: string, error: unknown): Fault {
  const { code = '', message } = error as NodeJS.ErrnoException;
  const rule = error instanceof TooLarge ? 'input-limit' : 'unreadable-file';
  return { rule, where, message: EXPLANATIONS[code] ?? message };
}

/** A pipe, such as `<(helm template .)`, has no size until it has been read. */
async function readFile(path: string): Promise<Buffer> {
  const stats = statSync(path);
  if (stats.size > MOST_BYTES) throw new TooLarge();
  return stats.isFile() ? readFileSync(path) : readStream(createReadStream(path));
}

async function readStream(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new TooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
