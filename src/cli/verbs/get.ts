import { isDeepStrictEqual } from 'node:util';
import { EXPERIMENT, type Ref } from '../../api/kinds.ts';
import { sleep, systemClock } from '../../cluster/clock.ts';
import { withOriginals } from '../../operate/config/read.ts';
import { type Reader, readExperiment, readRollout } from '../../operate/read.ts';
import { experimentView } from '../../operate/view/analysis.ts';
import { rolloutView } from '../../operate/view/rollout.ts';
import { renderExperiment, renderRollout } from './overview.ts';
import { Screen } from './screen.ts';
import type { Session } from './session.ts';
import type { TreeLook } from './tree.ts';

/** One move changes many objects, which then make one picture. */
const FRAME_MS = 200;

interface GetFlags {
  timeoutSeconds?: number;
}

export async function getRollout(session: Session, name: string, flags: GetFlags): Promise<void> {
  return showRollout(session, await session.rollout(name), flags);
}

export function getExperiment(session: Session, name: string, flags: GetFlags): Promise<void> {
  return showExperiment(session, session.ref(EXPERIMENT, name), flags);
}

export function showRollout(session: Session, ref: Ref, flags: GetFlags = {}): Promise<void> {
  return show(session, flags, renderRollout, async (reader) =>
    rolloutView(await withOriginals(reader, await readRollout(reader, ref))),
  );
}

export function showExperiment(session: Session, ref: Ref, flags: GetFlags = {}): Promise<void> {
  return show(session, flags, renderExperiment, async (reader) => {
    const objects = await readExperiment(reader, ref);
    return experimentView(objects, objects.subject);
  });
}

/** A watch redraws a terminal, and adds to a pipe. */
async function show<View>(
  session: Session,
  { timeoutSeconds = 0 }: GetFlags,
  render: (view: View, look: TreeLook) => string[],
  read: (reader: Reader) => Promise<View>,
): Promise<void> {
  const { flags, terminal, isText } = session;
  const redraws = flags.watch && isText && terminal.stdout.isTTY && process.env.TERM !== 'dumb';
  const screen = redraws ? new Screen(session) : undefined;
  const warn = screen && ((text: string): void => screen.warn(text));
  let last: View | undefined;
  try {
    for await (const view of session.results(read, { timeoutMs: timeoutSeconds * 1000, warn })) {
      if (screen) screen.show((look) => render(view, look));
      else if (!isDeepStrictEqual(view, last))
        session.print(view, (look) => [...(last ? [''] : []), ...render(view, look)]);
      last = view;
      if (flags.watch) await sleep(systemClock, FRAME_MS);
    }
  } finally {
    screen?.close();
  }
}
