// What the threads of these tests serve.
import { parentPort } from 'node:worker_threads';
import { serve } from '../../src/runtime/threads/serve.ts';

const loop = () => {
  for (;;);
};
const fail = () => {
  throw new RangeError('the token is hunter2');
};
const never = () => new Promise(() => {});
const later = () => new Promise((resolve) => setTimeout(resolve, 1));

let count = 0;
let hasFired = true;
let kept: any;
// It stands for a module's own timer, which belongs to no call.
let chore: (() => void) | undefined;
setInterval(() => chore?.(), 10);

serve({
  count: async () => ++count,
  fail: async () => fail(),
  answerAndExit: async (hasExited) => {
    process.on('exit', () => {
      Atomics.store(hasExited, 0, 1);
      Atomics.notify(hasExited, 0);
    });
    setImmediate(() => process.exit());
    return 'last words';
  },
  uncopyable: async () => loop,
  chatter: async () => parentPort.postMessage(null),
  untilAborted: (_, { signal, cluster }) =>
    new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve('aborted'));
      void cluster.get({} as never);
    }),
  request: ([verb, ...args]: any, { cluster }) =>
    cluster[verb](...args).catch(({ name, status, retryAfterMs }) => ({ name, status, retryAfterMs })),
  patchWithDate: (ref, { cluster }) => cluster.patch(ref, { spec: { at: new Date(0), loop } } as never),
  keep: async (_, { cluster }) => {
    kept = cluster;
  },
  useKept: (ref) => kept.get(ref),
  async watchOne(kind, { cluster }) {
    const stop = new AbortController();
    const events = [];
    await cluster.watch(kind, { resourceVersion: '1', signal: stop.signal }, (event) => {
      events.push(event);
      stop.abort();
    });
    return events;
  },
  async holdSeats(then: any, { pace, cluster }) {
    await pace.roomForLargeReply();
    await pace.turn();
    if (then === 'loop') loop();
    if (then === 'exit') process.exit(1);
    if (then === 'request') await cluster.get({} as never);
  },
  /** Gives whether the timer that was set in the turn before has fired. */
  async computeAfterTimer(_, { pace }) {
    await pace.turn();
    const hadFired = hasFired;
    hasFired = false;
    setTimeout(() => {
      hasFired = true;
    });
    for (const end = performance.now() + 30; performance.now() < end; );
    return hadFired;
  },
  async flood(ref, { cluster }) {
    for (;;) {
      void cluster.get(ref);
      await undefined;
    }
  },
  loop: async () => loop(),
  loopAfterAwait: () => later().then(loop),
  async loopOfAwaits() {
    for (;;) await undefined;
  },
  block: async () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  throwInTimer: () => new Promise(() => setTimeout(fail, 1)),
  rejectUnheard: () => {
    void later().then(fail);
    return never();
  },
  exit: async () => process.exit(1),
  async hoard() {
    const hoard = [];
    for (;;) {
      hoard.push(new Array(1_000_000));
      await later();
    }
  },
  failInChore: () => {
    chore = fail;
    return never();
  },
  loopOnNextCount: async () => {
    const seen = count;
    setInterval(() => count > seen && loop(), 5);
  },
});
