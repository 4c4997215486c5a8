// What the generated pages share. A page is a list of blocks, with an empty line between them.

export function page(title: string, source: string, blocks: string[]): string {
  const notice = `<!-- Made by \`npm run docs\`. Edit ${source}, and not this file. -->`;
  return `${[notice, `# ${title}`, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

/** A column that is empty in every row is left out, and so is a table with no rows. */
export function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const line = (cells: string[]): string =>
    `| ${cells
      .filter(isUsed)
      .map((cell) => cell.replaceAll('|', '\\|'))
      .join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** The product's own texts are plain, but for code in backticks, so nothing else in them may act as Markdown. */
export function plain(text: string): string {
  return text.replaceAll(/`[^`]*`|[\\*<[$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** To a heading on the same page, by the anchor that GitHub gives it. */
export function link(heading: string): string {
  const anchor = heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, '')
    .replaceAll(' ', '-');
  return `[${heading}](#${anchor})`;
}

/** No page is written while something on it has no description. */
export function described(what: string, text: string | undefined): string {
  if (!text?.trim()) throw new Error(`${what} has no description. Give it one, and run \`npm run docs\` again.`);
  return plain(text.trim());
}
