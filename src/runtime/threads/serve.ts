// The worker thread's side of a Thread.

import { AsyncResource } from 'node:async_hooks';
import { getPriority, setPriority } from 'node:os';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { systemClock } from '../../cluster/clock.ts';
import type { Pace } from '../../http/pace.ts';
import type { Context, Functions } from './calls.ts';
import { channelTo, type Main, type MainSide, type WorkerSide } from './channel.ts';
import { PausingClock } from './pausing-clock.ts';
import { Heart } from './pulse.ts';
import { RemoteClusters } from './remote-cluster.ts';
import { Turns } from './turns.ts';

/** Where cores are short, the Lease, the probes and aborts get them first. */
const NICENESS = 10;

/** Answers the main thread's calls for as long as the thread lives. */
export function serve(functions: Functions): void {
  // Only Linux gives each thread a priority of its own. One that is lower already cannot be raised.
  if (process.platform === 'linux') setPriority(Math.max(NICENESS, getPriority()));
  const [heart, turns] = [new Heart(), new Turns()];
  const aborts = new Map<number, () => void>();
  const main: Main = channelTo<MainSide, WorkerSide>(parentPort as MessagePort, {
    call: (origin, name, input) =>
      heart.during(origin.id, async () => {
        const stop = new AbortController();
        // What listens to the signal is the call's code too.
        aborts.set(
          origin.id,
          AsyncResource.bind(() => stop.abort()),
        );
        const context = { cluster: clusters.for(origin), signal: stop.signal, ...pacingOf(main, turns, origin.id) };
        try {
          return await functions[name]?.(input as never, context);
        } finally {
          aborts.delete(origin.id);
        }
      }),
    abort: (id) => aborts.get(id)?.(),
    beat: () => heart.beat(),
    watched: (watchId, event) => clusters.watched(watchId, event),
  });
  const clusters = new RemoteClusters(main);
  void main.started.asEvent(heart.pulse);
}

function pacingOf(main: Main, turns: Turns, id: number): Pick<Context, 'clock' | 'pace'> {
  const clock = new PausingClock(systemClock);
  let turn: Promise<void> | undefined;
  let room: Promise<void> | undefined;
  const endTurn = (): void => {
    turn = undefined;
    void main.endTurn.asEvent(id);
  };
  const pace: Pace = {
    turn: () => (turn ??= clock.pausedFor(main.takeTurn(id).then(() => turns.begin(endTurn)))),
    roomForLargeReply: () => (room ??= clock.pausedFor(main.takeRoom(id))),
  };
  return { clock, pace };
}
