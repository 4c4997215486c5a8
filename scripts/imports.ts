// Finds imports that point up the layers, and circles among files or folders. Type imports and dynamic imports count.
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';

/** The text of each file, by its path below the folder that is checked. */
export type Sources = Record<string, string>;

interface Import {
  file: string;
  line: number;
  target: string;
}

/** TypeScript 7 has no parser to call, and the formatter leaves only these ways to write a relative import. */
const RELATIVE_IMPORT = /\b(?:from |import |import\(\s*)'(\.\.?\/[^']+)'/g;

export function readSources(root: string): Sources {
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
  return Object.fromEntries(
    files.sort().map((file) => [file.replaceAll(sep, '/'), readFileSync(`${root}/${file}`, 'utf8')]),
  );
}

/** Each message names the imports and the fix. `layers` is ordered from the top. */
export function importFaults(sources: Sources, layers: readonly string[]): string[] {
  const imports = Object.entries(sources).flatMap(([file, text]) => importsIn(file, text));
  const unlisted = Object.keys(sources).filter((file) => layerOf(file, layers) === undefined);
  const betweenFolders = imports.filter(({ file, target }) => posix.dirname(file) !== posix.dirname(target));
  return [
    ...[...new Set(unlisted.map(posix.dirname))].map(
      (folder) => `The folder ${folder} is in no layer. Add it to scripts/layers.ts, or move its files into a layer.`,
    ),
    ...imports.flatMap((each) => whyUpward(each, layers) ?? []),
    ...circlesIn(imports, (file) => file).map((circle) => describeCircle('files', 'file', circle)),
    ...circlesIn(betweenFolders, posix.dirname).map((circle) => describeCircle('folders', 'folder', circle)),
  ];
}

function importsIn(file: string, text: string): Import[] {
  return [...text.matchAll(RELATIVE_IMPORT)].map(({ 1: path = '', index }) => ({
    file,
    line: text.slice(0, index).split('\n').length,
    target: posix.join(posix.dirname(file), path),
  }));
}

function layerOf(file: string, layers: readonly string[]): string | undefined {
  return layers.filter((layer) => file.startsWith(`${layer}/`)).sort((a, b) => b.length - a.length)[0];
}

function whyUpward(each: Import, layers: readonly string[]): string | undefined {
  const [own, other] = [layerOf(each.file, layers), layerOf(each.target, layers)];
  if (!own || !other || layers.indexOf(other) >= layers.indexOf(own)) return undefined;
  const fix = `Move what it needs down to ${own} or below, or have the caller pass it in.`;
  return `${describe(each)}, but ${other} is above ${own} in scripts/layers.ts. ${fix}`;
}

/** Circles that share no node, so that one tangle does not fill the screen. `nodeOf` gives the node that a file belongs to. */
function circlesIn(imports: readonly Import[], nodeOf: (file: string) => string): Import[][] {
  const outgoing = new Map<string, Import[]>();
  for (const each of imports) outgoing.set(nodeOf(each.file), [...(outgoing.get(nodeOf(each.file)) ?? []), each]);
  const circles: Import[][] = [];
  for (const node of [...outgoing.keys()]) {
    const circle = shortestCircleThrough(node, outgoing, nodeOf);
    if (!circle) continue;
    circles.push(circle);
    for (const { file } of circle) outgoing.delete(nodeOf(file));
  }
  return circles;
}

/** A breadth-first search. Iterating over a Map also visits the entries that are added meanwhile. */
function shortestCircleThrough(
  start: string,
  outgoing: ReadonlyMap<string, Import[]>,
  nodeOf: (file: string) => string,
): Import[] | undefined {
  const paths = new Map<string, Import[]>([[start, []]]);
  for (const [node, path] of paths) {
    for (const next of outgoing.get(node) ?? []) {
      const reached = nodeOf(next.target);
      if (reached === start) return [...path, next];
      if (!paths.has(reached)) paths.set(reached, [...path, next]);
    }
  }
  return undefined;
}

function describeCircle(plural: string, singular: string, circle: Import[]): string {
  return [
    `These ${plural} import each other in a circle:`,
    ...circle.map((each) => `  ${describe(each)}`),
    `Move what they share to a ${singular} that imports none of them.`,
  ].join('\n');
}

function describe({ file, line, target }: Import): string {
  return `${file}:${line} imports ${target}`;
}
