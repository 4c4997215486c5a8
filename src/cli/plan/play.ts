import { setTimeout as delay } from 'node:timers/promises';
import type { Forecast, Frame, Identity } from '../../plan/report.ts';
import { paintFor } from '../terminal/style.ts';
import { renderLine, renderScreen, type Size } from './live-view.ts';
import { headingLines, title } from './wording.ts';

/** An update and its moments. */
export interface Reel {
  plan: Identity & Forecast;
  frames: Frame[];
}

const TOTAL_MS = 18_000;
const LONGEST_BEAT_MS = 300;

/** Keeps one frame for each change of step, pods or traffic, with the last thing that the controller said of it. */
export function addFrame(frames: Frame[], frame: Frame): void {
  const key = (of: Frame): string => JSON.stringify({ ...of, seconds: 0, phase: '', message: '' });
  const last = frames.at(-1);
  if (last && key(last) === key(frame)) frames[frames.length - 1] = { ...frame, seconds: last.seconds };
  else frames.push(frame);
}

/** Shows the reels in turn: redrawn in place on a terminal, and as a line for each frame elsewhere. */
export async function play(reels: Reel[], out: NodeJS.WriteStream): Promise<void> {
  const allBeats = reels.flatMap(({ frames }) => frames.map(beats)).reduce((sum, count) => sum + count, 0);
  const beatMs = Math.min(TOTAL_MS / allBeats, LONGEST_BEAT_MS);
  let due = performance.now();
  for (const { plan, frames } of reels) {
    const view = out.isTTY && process.env.TERM !== 'dumb' ? redrawn(plan, out) : logged(plan, out);
    for (const [i, frame] of frames.entries()) {
      view.show(frame);
      due += beats(frame, i, frames) * beatMs;
      if (due > performance.now()) await delay(due - performance.now());
    }
    view.close();
  }
}

/** A frame in which the update waits stays longer than one that it passes through. */
function beats(frame: Frame, i: number, frames: Frame[]): number {
  if (frame.phase === 'Paused') return 6;
  return frames[i + 1]?.seconds === frame.seconds ? 1 : 3;
}

interface View {
  show(frame: Frame): void;
  close(): void;
}

function logged(plan: Reel['plan'], out: NodeJS.WriteStream): View {
  out.write(`${title(plan, paintFor(out))}\n${headingLines(plan).join('\n')}\n\n`);
  return { show: (frame) => out.write(`${renderLine(plan, frame)}\n`), close: () => out.write('\n') };
}

const CSI = '\x1b[';

function redrawn(plan: Reel['plan'], out: NodeJS.WriteStream): View {
  let drawn = 0;
  // Wrapping is off during each write only, so that a line is a row and an interrupt leaves nothing to restore.
  const draw = (lines: string[]): void => {
    const rows = lines.map((line) => `${CSI}2K${line}\n`).join('');
    out.write(`${drawn > 0 ? `${CSI}${drawn}F` : ''}${CSI}?7l${rows}${CSI}?7h${CSI}J`);
    drawn = lines.length;
  };
  const size = (): Size => ({ width: out.columns || 80, height: Math.max((out.rows || 24) - 1, 1) });
  return { show: (frame) => draw(renderScreen(plan, frame, size(), paintFor(out))), close: () => draw([]) };
}
