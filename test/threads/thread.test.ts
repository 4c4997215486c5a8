import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { SERVICE } from '../../src/api/kinds.ts';
import { systemClock } from '../../src/cluster/clock.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { despiteOthers, ThreadEnded } from '../../src/runtime/threads/ended.ts';
import { Quarantine } from '../../src/runtime/threads/quarantine.ts';
import { Thread } from '../../src/runtime/threads/thread.ts';

const folder = mkdtempSync(join(tmpdir(), 'serin-threads-'));
const outfile = join(folder, 'program.mjs');
beforeAll(() =>
  build({ entryPoints: ['test/threads/program.ts'], bundle: true, platform: 'node', format: 'esm', outfile }),
);
afterAll(() => rmSync(folder, { recursive: true }));

const PROGRAM = { entry: pathToFileURL(outfile), data: undefined };
/** A loop is ended only after it has had a core for this long, which takes a while on a busy machine. */
const IMPATIENT = { stallMs: 200 };
const REF = { kind: SERVICE, namespace: 'a', name: 'web' };
const never = () => new Promise(() => {});
const until = (check) => vi.waitFor(check, { timeout: 50_000 });

function callerOf(name = 'web', cluster: any = { get: never }, rest = {}) {
  return { namespace: 'a', name, cluster, signal: new AbortController().signal, ...rest };
}

function started(program = {}) {
  const scheduler = new Scheduler(systemClock);
  const onEnd = vi.fn();
  const thread = new Thread<any>(scheduler, { ...PROGRAM, onEnd, ...program });
  onTestFinished(() => thread.stop());
  const call = (name, input?, caller = callerOf()): Promise<any> => thread.call(name, input, caller);
  return {
    scheduler,
    thread,
    onEnd,
    call,
    failureOf: (name, input?, caller?) => call(name, input, caller).catch((e) => e),
  };
}

describe('a call', () => {
  test("keeps the module's state, also after an error, a result that cannot be copied and a stray message", async () => {
    const { call } = started();
    expect(await call('count')).toBe(1);
    await expect(call('fail')).rejects.toThrow('the token is hunter2');
    await expect(call('uncopyable')).rejects.toThrow('could not be cloned');
    await call('chatter');
    expect(await call('count')).toBe(2);
  });

  test('keeps an answer that a busy main thread receives together with the exit', async () => {
    const { call, onEnd } = started();
    await call('count');
    await new Promise((resolve) => setImmediate(resolve));
    const hasExited = new Int32Array(new SharedArrayBuffer(4));
    const answer = call('answerAndExit', hasExited);
    // The call is posted once its promises have run.
    await Promise.resolve().then(() => new Promise((resolve) => process.nextTick(resolve)));
    expect(Atomics.wait(hasExited, 0, 0, 50_000)).not.toBe('timed-out');
    // Nothing shows from here when the thread has finished its teardown. If it takes longer, the answer simply comes first.
    Atomics.wait(hasExited, 0, 1, 200);
    expect(await answer).toBe('last words');
    await until(() => expect(onEnd).toHaveBeenCalledOnce());
  });

  test('hears its own abort and no other, and is not made once aborted', async () => {
    const { call } = started();
    const [stop, get, other] = [new AbortController(), vi.fn(never), vi.fn()];
    const caller = callerOf('web', { get }, { signal: stop.signal });
    call('untilAborted').then(other, () => {});
    const aborted = call('untilAborted', undefined, caller);
    await until(() => expect(get).toHaveBeenCalled());
    stop.abort(new Error('not wanted'));
    expect(await aborted).toBe('aborted');
    await expect(call('count', undefined, caller)).rejects.toThrow('not wanted');
    expect([await call('count'), other.mock.calls]).toEqual([1, []]);
  });

  test("sends its requests as JSON through its caller's cluster, and sees an ApiError's fields", async () => {
    const { call } = started();
    const cluster = { get: () => Promise.reject(new ApiError(429, 'later', 4000)), patch: async (_, patch) => patch };
    const caller = callerOf('web', cluster);
    expect(await call('request', ['get', REF], caller)).toEqual({ name: 'ApiError', status: 429, retryAfterMs: 4000 });
    expect(await call('patchWithDate', REF, caller)).toEqual({ spec: { at: '1970-01-01T00:00:00.000Z' } });
  });

  test("has its namespace's latest cluster after it has ended", async () => {
    const { call } = started();
    await call('keep', undefined, callerOf('web', { get: async () => 'first' }));
    await call('count', undefined, callerOf('web', { get: async () => 'latest' }));
    const stranger = callerOf('web', { get: async () => 'of another namespace' }, { namespace: 'b' });
    expect(await call('useKept', REF, stranger)).toBe('latest');
  });

  test('that loops over requests without awaiting them sends only a few', async () => {
    const get = vi.fn(never);
    expect(await started(IMPATIENT).failureOf('flood', REF, callerOf('web', { get }))).toBeInstanceOf(ThreadEnded);
    expect(get).toHaveBeenCalledTimes(16);
  });

  test('can watch, until its signal aborts or the thread ends', async () => {
    const { call, thread, failureOf } = started();
    const signals = [];
    const watching = (events) => ({
      watch(_, { signal }, onEvent) {
        signals.push(signal);
        for (const event of events) onEvent(event);
        return new Promise((resolve) => signal.addEventListener('abort', resolve)).then(() => {});
      },
    });
    expect(await call('watchOne', SERVICE, callerOf('web', watching(['first', 'second'])))).toEqual(['first']);
    const silent = failureOf('watchOne', SERVICE, callerOf('web', watching([])));
    await until(() => expect(signals).toHaveLength(2));
    thread.stop();
    expect(await silent).toBeInstanceOf(ThreadEnded);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });
});

describe('seats', () => {
  test('for a turn last until the call waits, and those for a reply until it ends', async () => {
    const { call, scheduler } = started();
    const get = vi.fn(async () => {
      await until(() => expect(scheduler.usage()).toMatchObject([{ resource: 'large_replies', held: 1 }]));
    });
    await call('holdSeats', 'request', callerOf('web', { get }));
    expect([get.mock.calls.length, scheduler.usage()]).toEqual([1, []]);
  });

  test('for turns that follow each other leave the thread its timers and sockets in between', async () => {
    const { call } = started();
    const turns = Array.from({ length: 20 }, () => call('computeAfterTimer'));
    expect(await Promise.all(turns)).not.toContain(false);
  });

  test.for(['loop', 'exit'])('are given back when a %s ends the thread', async (then) => {
    const { failureOf, scheduler } = started(IMPATIENT);
    expect(await failureOf('holdSeats', then)).toBeInstanceOf(ThreadEnded);
    expect(scheduler.usage()).toEqual([]);
  });

  test('are no longer waited for when the thread has ended', async () => {
    const { failureOf, scheduler, thread } = started();
    const release = scheduler.seat('worker_thread', 'a')(() => {});
    const waiting = failureOf('holdSeats');
    await until(() => expect(scheduler.usage()).toContainEqual(expect.objectContaining({ waiting: 1 })));
    thread.stop();
    await waiting;
    release();
    expect(scheduler.usage()).toEqual([]);
  });
});

describe('a thread that ends', () => {
  const STALL = /^it computed for 0.2s without returning$/;
  const UNCAUGHT = /^an uncaught RangeError at program.mjs:\d+$/;

  test.for([
    ['loop', STALL],
    ['loopAfterAwait', STALL],
    ['loopOfAwaits', STALL],
    ['block', STALL],
    ['throwInTimer', UNCAUGHT],
    ['rejectUnheard', UNCAUGHT],
    ['exit', /^it exited$/],
  ])('by %s blames that call and no other, and starts again', async ([name, cause]) => {
    const stalled = cause === STALL;
    const { call, failureOf, onEnd } = started(stalled ? IMPATIENT : {});
    await call('count');
    const errors = await Promise.all([failureOf('untilAborted'), failureOf(name, undefined, callerOf('bad'))]);
    expect(errors).toMatchObject([{ blame: 'other' }, { blame: 'own', stalled }]);
    expect(onEnd.mock.calls).toEqual([
      [{ cause: expect.stringMatching(cause), stalled, culprit: { namespace: 'a', name: 'bad' } }],
    ]);
    expect(errors[1].message).toBe(`the worker thread ended: ${onEnd.mock.calls[0][0].cause}`);
    expect(await call('count')).toBe(1);
  });

  test('for lack of memory says so, and starts again', async () => {
    const { call, failureOf } = started();
    const message = 'the worker thread ended: it ran out of memory';
    expect(await failureOf('hoard')).toMatchObject({ message, stalled: false });
    expect(await call('count')).toBe(1);
  });

  test("in a module's own timer blames no call", async () => {
    const { failureOf, onEnd } = started();
    expect(await failureOf('failInChore')).toMatchObject({ blame: 'none' });
    expect(onEnd.mock.calls).toMatchObject([[{ culprit: undefined }]]);
  });

  test('in a timer that a call left behind, while no call is under way, names that caller', async () => {
    const { call, onEnd } = started(IMPATIENT);
    await call('loopOnNextCount', undefined, callerOf('bad'));
    await call('count');
    await until(() => expect(onEnd.mock.calls).toMatchObject([[{ stalled: true, culprit: { name: 'bad' } }]]));
  });

  test('before it serves gives the reason', async () => {
    const { call } = started({ entry: pathToFileURL(join(folder, 'missing.mjs')) });
    await expect(call('count')).rejects.toThrow(/^the worker thread ended: Cannot find module/);
  });
});

test.for([
  ["another call's stall", new ThreadEnded('', 'other', true), 10],
  ['its own stall', new ThreadEnded('', 'own', true), 1],
  ['its own crash', new ThreadEnded('', 'own'), 3],
  ['a stall of no call', new ThreadEnded('', 'none', true), 3],
  ['an ordinary error', new Error(), 1],
])('a call that keeps meeting %s has its number of tries', async ([, error, tries]: any) => {
  let made = 0;
  const outcome = await despiteOthers(async () => (++made < 10 ? Promise.reject(error) : 'done')).catch((e) => e);
  expect([made, outcome]).toEqual([tries, tries === 10 ? 'done' : error]);
});

describe('a quarantine', () => {
  function quarantine() {
    const clock = new VirtualClock();
    const threads = new Quarantine<any>(new Scheduler(clock), clock, PROGRAM);
    onTestFinished(() => threads.stop());
    const call = (name, object, namespace = 'a') =>
      threads.call(name, undefined, callerOf(object, {}, { namespace })).catch(({ blame }) => blame);
    return { clock, call };
  }

  test('lets an object end the first thread once, and takes it back after an hour without calls', async () => {
    const { clock, call } = quarantine();
    expect([await call('exit', 'bad'), await call('count', 'good')]).toEqual(['own', 1]);
    expect([await call('exit', 'bad'), await call('count', 'good')]).toEqual(['own', 2]);
    await clock.advance(59 * 60_000);
    expect(await call('count', 'bad')).toBe(1);
    await clock.advance(60 * 60_000);
    expect(await call('count', 'bad')).toBe(3);
  });

  test('moves a whole namespace after three of its objects', async () => {
    const { call } = quarantine();
    for (const name of ['one', 'two', 'three']) await call('exit', name);
    expect(await call('count', 'web', 'b')).toBe(1);
    await call('exit', 'four');
    expect(await call('count', 'web', 'b')).toBe(2);
  });
});
