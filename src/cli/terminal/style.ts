import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta';
export type Paint = (style: Style, text: string) => string;

export const CANARY: Style = 'magenta';
export const STABLE: Style = 'blue';

/** Colours for a terminal that wants them. `hasColors` honours NO_COLOR and TERM. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  if (!stream.isTTY || !stream.hasColors()) return (_style, text) => text;
  return (style, text) => styleText(style, text, { validateStream: false });
}

/** A share as a bar, which is empty or full only when the share is. */
export function bar(percentage: number, width: number, paint: Paint): string {
  const nearest = Math.round((percentage / 100) * width);
  const filled = Math.min(Math.max(nearest, percentage > 0 ? 1 : 0), percentage < 100 ? width - 1 : width);
  return paint(CANARY, '█'.repeat(filled)) + paint(STABLE, '░'.repeat(width - filled));
}

/** Lines up cells, each column to the `l`eft or `r`ight as `alignment` spells out. */
export function columns(rows: string[][], alignment: string): string[] {
  const widths = [...alignment].map((_, i) => rows.reduce((most, row) => Math.max(most, widthOf(row[i])), 0));
  const pad = (cell: string, i: number): string => {
    const padding = ' '.repeat((widths[i] ?? 0) - widthOf(cell));
    return alignment[i] === 'r' ? padding + cell : cell + padding;
  };
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}

export function widthOf(cell = ''): number {
  return stripVTControlCharacters(cell).length;
}
