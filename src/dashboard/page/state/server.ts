import { useEffect, useState, useSyncExternalStore } from 'react';
import { HEARTBEAT_MS, type Problem, type StreamEvent } from '../../protocol/messages.ts';
import { setServerTime } from '../parts/time.tsx';
import { ROOT } from './location.tsx';

export const API = `${ROOT}/api/v1`;

/** Fired on the window when the visitor may have been signed in or out, or the server started with other flags. */
export const SESSION_CHANGED = 'serin:session';

const UNREACHABLE: Problem = { status: 0, error: "The dashboard's server does not answer." };
const CLUSTER_SILENT: Problem = {
  status: 502,
  error: "The dashboard's server has had no answer from it for some seconds.",
};
/** After this the page says that it may be out of date. A large list can take longer, so the stream is not given up yet. */
const DOUBT_MS = 2.5 * HEARTBEAT_MS;
const SILENCE_MS = 20_000;
/** The server's own requests end after 30 seconds, and it then says why. */
const REQUEST_MS = 45_000;
const LONGEST_RETRY_MS = 8000;

/** Rejects with an Error whose message can be shown. */
export async function request<T>(method: string, path: string, body?: object, stop?: AbortSignal): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const signal = AbortSignal.any([AbortSignal.timeout(REQUEST_MS), ...(stop ? [stop] : [])]);
  const response = await fetch(API + path, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    const doubt = method === 'GET' ? '' : ' The command may have been carried out, so look before you repeat it.';
    throw new Error(UNREACHABLE.error + doubt);
  });
  // A proxy's own error is not JSON.
  const answer = await response.json().catch(() => undefined);
  if ([401, 403].includes(response.status) && path !== '/session') dispatchEvent(new Event(SESSION_CHANGED));
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? `The server answered with status ${response.status}.`);
}

/** Asks again when `version` changes. An answer is kept until the next, and `isFresh` tells the two apart. */
export function useAnswer<T>(path: string, version: string): { answer?: T; error?: string; isFresh: boolean } {
  const [state, setState] = useState<{ answer?: T; error?: string; version?: string }>({});
  useEffect(() => {
    const stop = new AbortController();
    request<T>('GET', path, undefined, stop.signal).then(
      (answer) => setState({ answer, version }),
      (error) => stop.signal.aborted || setState({ error: error.message, version }),
    );
    return () => stop.abort();
  }, [path, version]);
  return { ...state, isFresh: state.version === version };
}

export interface Live<T> {
  /** With a problem, it is the last that was known. */
  data?: T | undefined;
  problem?: Problem | undefined;
  /** The stream has ended. While it is only slow, a command may still get through. */
  isBroken?: boolean | undefined;
}

type News = Extract<StreamEvent, { type: 'rows' | 'detail' }>;

/**
 * Follows a stream, and opens it again whenever it breaks. `reduce` starts from undefined on each connection. A hidden
 * tab lets go, since a browser has only six connections to a host.
 */
export function useStream<T>(path: string, reduce: (data: T | undefined, news: News) => T | undefined): Live<T> {
  const [known, setKnown] = useState<{ path: string; live: Live<T> }>({ path, live: {} });
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    const update = (change: (live: Live<T>) => Live<T>): void =>
      setKnown((last) => ({ path, live: change(last.path === path ? last.live : {}) }));
    return hidden ? undefined : keepOpen(path, reduce, update);
  }, [path, reduce, hidden]);
  return known.path === path ? known.live : {};
}

function onVisibility(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

function keepOpen<T>(
  path: string,
  reduce: (data: T | undefined, news: News) => T | undefined,
  update: (change: (live: Live<T>) => Live<T>) => void,
): () => void {
  let source: EventSource;
  let timer = 0;
  let failures = 0;

  function after(ms: number, next: () => void): void {
    clearTimeout(timer);
    timer = window.setTimeout(next, ms);
  }

  function fail(problem: Problem): void {
    source.close();
    // What one may no longer see, or what is gone, does not stay on the screen.
    update(({ data }) => ({
      data: [401, 403, 404].includes(problem.status) ? undefined : data,
      problem,
      isBroken: true,
    }));
    if ([0, 401].includes(problem.status)) dispatchEvent(new Event(SESSION_CHANGED));
    after(Math.min(LONGEST_RETRY_MS, 500 * 2 ** failures++), open);
  }

  function open(): void {
    let data: T | undefined;
    let doubt: Problem | undefined;
    function setDoubt(problem: Problem | undefined): void {
      // Until this connection has brought something, the last one's failure stands.
      if (problem !== doubt) update((live) => (live.isBroken ? live : { ...live, problem }));
      doubt = problem;
    }
    const expectMore = (): void =>
      after(DOUBT_MS, () => {
        setDoubt(UNREACHABLE);
        after(SILENCE_MS - DOUBT_MS, () => fail(UNREACHABLE));
      });
    expectMore();
    source = new EventSource(API + path);
    source.onerror = () => fail(UNREACHABLE);
    source.onmessage = (message) => {
      const event: StreamEvent = JSON.parse(message.data);
      expectMore();
      if (event.type === 'problem') return fail(event);
      if (event.type === 'time') {
        setServerTime(event.now);
        return setDoubt(event.stale && CLUSTER_SILENT);
      }
      // The server may have been started again since the last connection, as with --read-only.
      if (data === undefined) dispatchEvent(new Event(SESSION_CHANGED));
      failures = 0;
      data = reduce(data, event);
      update(() => ({ data, problem: doubt }));
    };
  }

  open();
  return () => {
    clearTimeout(timer);
    source.close();
  };
}
