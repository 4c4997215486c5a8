import { createReadStream, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { entriesOf, isFolder, isPipe, textOf } from './files.ts';
import { type Input, type Manifest, parseInput, whole } from './manifests.ts';
import { type Fault, LIMITS } from './source.ts';

export const STDIN = '<stdin>';

const MOST_BYTES = LIMITS.fileMiB * 2 ** 20;
const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'no such file; check the path',
  EACCES: 'cannot be read; check its permissions',
};
const NOT_TEXT = 'is neither UTF-8 text nor UTF-16 with a byte order mark; save it as UTF-8';
const NO_OUTPUT = 'holds no Kubernetes object; check whether the command that feeds it has failed';
const NO_MANIFEST = 'holds no Kubernetes object; check the path, and whether the command that wrote it has failed';

interface FileInput extends Input {
  file: string;
  /** It has nothing but comments and empty documents. */
  isBlank?: boolean;
}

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
  const inputs = new Map<string, FileInput>();
  const visit = async (path: string, named: boolean): Promise<void> => {
    const [key, file] = path === '-' && named ? [path, STDIN] : [resolve(path), path];
    if (inputs.has(key)) return;
    try {
      if (file !== STDIN && isFolder(path)) {
        for (const entry of entriesOf(path)) await visit(entry, false);
        return;
      }
      const text = textOf(await (file === STDIN ? readStream(process.stdin) : readFile(path)));
      if (named || MANIFEST_KEY.test(text) || text.includes('\0')) inputs.set(key, inputOf(file, text));
    } catch (error) {
      inputs.set(key, { file, manifests: [], faults: [unreadable(file, error)] });
    }
  };
  for (const path of paths) await visit(path, true);
  const all = [...inputs.values()];
  // A chart renders an empty file for each template that is turned off, so one among others is no fault.
  const empty = all.every(({ isBlank }) => isBlank) ? paths.map((path) => emptyFault(path, NO_MANIFEST)) : [];
  return {
    files: all.map(({ file }) => file),
    manifests: all.flatMap(({ manifests }) => manifests),
    faults: [...all.flatMap(({ faults }) => faults), ...empty],
  };
}

function inputOf(file: string, text: string): FileInput {
  if (text.includes('\0'))
    return { file, manifests: [], faults: [{ rule: 'unreadable-file', where: file, message: NOT_TEXT }] };
  const input = { file, ...parseInput(file, text) };
  // A List without items is an answer, and not the lack of one.
  if (input.manifests.length + input.faults.length > 0 || MANIFEST_KEY.test(text.replaceAll(/#.*/g, ''))) return input;
  if (file === STDIN || isPipe(file)) return { ...input, faults: [emptyFault(file, NO_OUTPUT)] };
  return { ...input, isBlank: text.replaceAll(/#.*|^---/gm, '').trim() === '' };
}

function emptyFault(where: string, message: string): Fault {
  return { rule: 'empty-input', where, message };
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
