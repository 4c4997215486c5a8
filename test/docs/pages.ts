// Reads the project's Markdown.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export const PAGES = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '*.md'], {
  encoding: 'utf8',
})
  .split('\n')
  .filter(Boolean);

const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

/** `file` is the name in a first line such as `# web.yaml`. */
export function blocksOf(page: string) {
  return [...readFileSync(page, 'utf8').matchAll(FENCE)].map(([, indent, language, text]) => ({
    language,
    text: text.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
    file: /^ *# ([\w-]+\.yaml)$/m.exec(text)?.[1],
  }));
}

export function proseOf(page: string) {
  return readFileSync(page, 'utf8').replaceAll(FENCE, '');
}
