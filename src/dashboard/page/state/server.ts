import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Problem, StreamEvent } from '../../protocol/messages.ts';
import { setServerTime } from '../parts/time.tsx';
import { ROOT } from './location.tsx';

export const API = `${ROOT}/api/v1`;

/** Fired on the window when the visitor may have been signed in or out. */
export const SESSION_CHANGED = 'serin:session';

const UNREACHABLE: Problem = { status: 0, error: "The dashboard's server does not answer." };
/** Several heartbeats. */
const SILENCE_MS = 20_000;
const LONGEST_RETRY_MS = 8000;

/** Rejects with an Error whose message can be shown. */
export async function request<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(API + path, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error(UNREACHABLE.error);
  });
  // A proxy's own error is not JSON.
  const answer = await response.json().catch(() => undefined);
  if (response.status === 401) dispatchEvent(new Event(SESSION_CHANGED));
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
}

type News = Extract<StreamEvent, { type: 'rows' | 'detail' }>;

/**
 * Follows a stream, and opens it again whenever it breaks. `reduce` starts from undefined on each connection. A hidden
 * tab lets go, since a browser has only six connections to a host.
 */
export function useStream<T>(path: string, reduce: (data: T | undefined, news: News) => T | undefined): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => (hidden ? undefined : keepOpen(path, reduce, setLive)), [path, reduce, hidden]);
  return live;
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
    update(({ data }) => ({ data: [401, 403, 404].includes(problem.status) ? undefined : data, problem }));
    if ([0, 401].includes(problem.status)) dispatchEvent(new Event(SESSION_CHANGED));
    after(Math.min(LONGEST_RETRY_MS, 500 * 2 ** failures++), open);
  }

  function open(): void {
    let data: T | undefined;
    const expectMore = (): void => after(SILENCE_MS, () => fail(UNREACHABLE));
    expectMore();
    source = new EventSource(API + path);
    source.onerror = () => fail(UNREACHABLE);
    source.onmessage = (message) => {
      const event: StreamEvent = JSON.parse(message.data);
      expectMore();
      if (event.type === 'problem') return fail(event);
      if (event.type === 'time') return setServerTime(event.now);
      failures = 0;
      data = reduce(data, event);
      update(() => ({ data }));
    };
  }

  open();
  return () => {
    clearTimeout(timer);
    source.close();
  };
}
