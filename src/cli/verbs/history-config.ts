// How `history` shows a ConfigMap or Secret that changed.

import { describeConfig } from '../../api/config.ts';
import type { ChangedKey, ConfigChange } from '../../operate/config/changes.ts';
import type { Style } from '../terminal/style.ts';
import { counted, printable } from '../terminal/text.ts';
import type { Look } from './look.ts';

const MARKS: Record<ChangedKey['change'], [Style, string]> = {
  added: ['green', '+'],
  changed: ['yellow', '~'],
  removed: ['red', '-'],
};

export function configLines(change: ConfigChange, look: Look): string[] {
  const { paint } = look;
  const { formerName, copies, keys = [], omittedKeys, unread } = change;
  const former = formerName ? ` from ${JSON.stringify(formerName)}` : '';
  const isCut = change.kind === 'ConfigMap' && (omittedKeys || keys.some(({ truncated }) => truncated));
  const asides = [
    unread && `No keys are shown, since ${unread}.`,
    omittedKeys && `… and ${counted(omittedKeys, 'more key')}`,
    isCut && `The whole of it is in the ConfigMaps ${copies.before} and ${copies.after}.`,
  ];
  return [
    `  ${paint(...MARKS.changed)} ${printable(`${describeConfig(change)} changed${former}`)}`,
    ...keys.flatMap((key) => keyLines(key, look)),
    ...asides.flatMap((text) => (text ? `      ${paint('dim', printable(text))}` : [])),
  ];
}

function keyLines({ key, change, lines = [], truncated }: ChangedKey, { paint }: Look): string[] {
  const heading = `      ${paint(...MARKS[change])} ${printable(key)}`;
  // A tab is only indentation, which its escape would make hard to read.
  const shown = (text: string): string => printable(text.replaceAll('\t', '  '));
  const isOneLine = lines.length === (change === 'changed' ? 2 : 1) && lines.every(({ number }) => number === 1);
  if (isOneLine && !truncated) {
    const values = lines.map((line) => paint(MARKS[line.change][0], shown(line.text) || '""'));
    return [`${heading}  ${values.join(' → ')}`];
  }
  const width = Math.max(0, ...lines.map(({ number }) => String(number).length));
  const rows = lines.map((line) => {
    const [style, mark] = MARKS[line.change];
    return `${paint('dim', String(line.number).padStart(width))} ${paint(style, `${mark} ${shown(line.text)}`)}`;
  });
  return [heading, ...[...rows, ...(truncated ? [paint('dim', '… and more')] : [])].map((row) => `          ${row}`)];
}
