// The lines that differ between two values, which are often whole files.

export interface LineChange {
  change: 'added' | 'removed';
  /** Counts from 1, in the value that has the line. */
  number: number;
  text: string;
}

export interface LineChanges {
  lines: LineChange[];
  /** More lines differ than are given. */
  truncated: boolean;
}

const MOST_LINES = 40;
const LONGEST_LINE = 160;
/** How much of a long line is kept before its first difference. */
const LEAD = 40;

/** Takes time in proportion to the values' size, so the lines may not be the fewest that lead from one to the other. */
export function lineChanges(before: string | undefined, after: string | undefined): LineChanges {
  const [from, to] = [linesOf(before, after), linesOf(after, before)];
  const lines: LineChange[] = [];
  let truncated = false;
  for (let [i, j] = [0, 0]; !truncated && (i < from.length || j < to.length); ) {
    const [nextI, nextJ] = nextShared(from, i, to, j);
    const [removed, added] = [from.slice(i, nextI), to.slice(j, nextJ)];
    // Where both do not fit, each side gets half of the room.
    const room = MOST_LINES - lines.length;
    const shownRemoved = removed.slice(0, Math.max(Math.ceil(room / 2), room - added.length));
    const shownAdded = added.slice(0, room - shownRemoved.length);
    for (const [k, text] of shownRemoved.entries())
      lines.push({ change: 'removed', number: i + k + 1, text: excerpt(text, added[k]) });
    for (const [k, text] of shownAdded.entries())
      lines.push({ change: 'added', number: j + k + 1, text: excerpt(text, removed[k]) });
    truncated = removed.length + added.length > room;
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return { lines, truncated };
}

/** The newline that ends a file is no line of its own, unless only one of the two values has it. */
function linesOf(value: string | undefined, other: string | undefined): string[] {
  if (value === undefined) return [];
  return (other === undefined || other.endsWith('\n') ? value.replace(/\n$/, '') : value).split('\n');
}

/** Where the nearest line is that both have from here on, or else their ends. */
function nextShared(from: string[], i: number, to: string[], j: number): [number, number] {
  if (from[i] === to[j]) return [i, j];
  const [inFrom, inTo] = [new Map<string, number>(), new Map<string, number>()];
  for (let k = 0; i + k < from.length || j + k < to.length; k++) {
    const [left, right] = [from[i + k], to[j + k]];
    if (left !== undefined && !inFrom.has(left)) inFrom.set(left, i + k);
    if (right !== undefined && !inTo.has(right)) inTo.set(right, j + k);
    for (const line of [left, right].filter((each) => each !== undefined)) {
      const [a, b] = [inFrom.get(line), inTo.get(line)];
      if (a !== undefined && b !== undefined) return [a, b];
    }
  }
  return [from.length, to.length];
}

/** Of a long line, the part where it begins to differ from its counterpart. */
function excerpt(text: string, counterpart = ''): string {
  if (text.length <= LONGEST_LINE) return text;
  let shared = 0;
  while (shared < text.length && text[shared] === counterpart[shared]) shared++;
  const start = Math.max(0, shared - LEAD);
  const end = start + LONGEST_LINE;
  // A slice would keep the whole value in memory, and may have split a character.
  const part = Buffer.from(text.slice(start, end)).toString();
  return `${start > 0 ? '…' : ''}${part}${end < text.length ? '…' : ''}`;
}
