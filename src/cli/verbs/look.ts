// How the verbs' text looks. Whatever comes from a cluster goes through `printable`, here or in the caller.

import { parseTime } from '../../api/time.ts';
import { duration } from '../../api/words.ts';
import { columns, type Paint, type Style } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';

export interface Look {
  now: number;
  paint: Paint;
  /** Infinity for a pipe, in which a line is never broken. */
  width: number;
}

const MARKS: [RegExp, mark: string, Style][] = [
  [/^(Healthy|Successful|Completed)$/, '✔', 'green'],
  [/^(Progressing|Pending|Running|ContainerCreating|PodInitializing|Terminating)$/, '◌', 'blue'],
  [/^Paused$/, '‖', 'yellow'],
  [/^Inconclusive$/, '?', 'yellow'],
  [/^(ScaledDown|Stopped)$/, '•', 'dim'],
];

/** `✔ Healthy`. It is marked as `like` is, and as a failure if that is no phase. */
export function marked(phase: string, { paint }: Look, like = phase): string {
  return paint(styleOfPhase(like), `${markOf(like)?.[1] ?? '✖'} ${printable(phase)}`);
}

export function styleOfPhase(phase: string): Style {
  return markOf(phase)?.[2] ?? 'red';
}

function markOf(phase: string): (typeof MARKS)[number] | undefined {
  return MARKS.find(([phases]) => phases.test(phase));
}

/** `4m 10s` since the time, or until it. */
export function span(time: string | undefined, { now }: Look, direction: 'since' | 'until' = 'since'): string {
  const at = parseTime(time) ?? now;
  return duration(Math.max(0, direction === 'since' ? now - at : at - now) / 1000);
}

/** As one word, for a column. */
export function age(time: string | undefined, look: Look): string {
  return span(time, look).replace(' ', '');
}

export function table(rows: string[][]): string[] {
  return columns(rows, 'l'.repeat(rows[0]?.length ?? 0)).map((line) => line.slice(2));
}

/** Breaks at spaces, into lines that fit beside `indent` columns. */
export function wrapped(text: string, { width }: Look, indent = 0): string[] {
  const room = Math.max(30, width - indent - 1);
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/).map(printable)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < room) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** `shop/web` */
export function fullName({ name, namespace }: { name: string; namespace: string }, { paint }: Look): string {
  return paint('bold', printable(`${namespace}/${name}`));
}
