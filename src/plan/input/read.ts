import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { type Manifest, parseManifests } from './manifests.ts';
import { InputError, LIMITS } from './source.ts';

const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'no such file; check the path',
  EISDIR: 'is a folder; name the files in it',
  EACCES: 'cannot be read; check its permissions',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

/** The objects in some files, in order. `-` is standard input. Throws InputError. */
export async function readManifests(paths: readonly string[]): Promise<Manifest[]> {
  const byFile: Manifest[][] = [];
  for (const path of new Set(paths)) {
    const name = path === '-' ? '<stdin>' : path;
    const text = await readText(name, path === '-' ? process.stdin : createReadStream(path));
    byFile.push(parseManifests(name, text));
  }
  return byFile.flat();
}

async function readText(name: string, stream: Readable): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readWithinLimit(stream));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new InputError(name, EXPLANATIONS[code] ?? message);
  }
}

async function readWithinLimit(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > LIMITS.fileMiB * 2 ** 20) {
      throw new Error(`is larger than the limit of ${LIMITS.fileMiB} MiB; pass only the Rollouts and their routes`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
