// How the image starts Node. It is read from the Dockerfile, so that the benchmark measures what ships.
import { readFileSync } from 'node:fs';

/** The image's flags turn TurboFan off and rely on Maglev, which an earlier Node may lack. */
export const OLDEST_NODE = 24;

export interface NodeSettings {
  /** Those on the entry point's command line. */
  flags: string[];
  /** The value of NODE_OPTIONS. */
  options: string;
}

export function nodeInImage(): NodeSettings {
  const dockerfile = readFileSync(new URL('../../Dockerfile', import.meta.url), 'utf8').replaceAll('\\\n', '');
  const [, quoted, bare] = /^ENV .*\bNODE_OPTIONS=(?:"(.*?)"|(\S+))/m.exec(dockerfile) ?? [];
  const [program, ...args]: string[] = JSON.parse(/^ENTRYPOINT (.+)/m.exec(dockerfile)?.[1] ?? '[]');
  if (program !== 'node') throw new Error("the Dockerfile's ENTRYPOINT must start with node and its flags");
  const script = args.findIndex((arg) => !arg.startsWith('-'));
  return { flags: args.slice(0, script), options: quoted ?? bare ?? '' };
}
