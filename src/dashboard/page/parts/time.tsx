import { type ReactNode, useSyncExternalStore } from 'react';
import { duration } from '../../../api/words.ts';

let offsetMs = 0;

export function setServerTime(now: number): void {
  offsetMs = now - Date.now();
}

/** By the server's clock, in whole seconds. */
export function useNow(): number {
  return useAtNow((now) => now);
}

/** A number that follows from the time. The component is drawn again only when that number changes. */
export function useAtNow(read: (now: number) => number): number {
  return useSyncExternalStore(everySecond, () => read(Math.floor((Date.now() + offsetMs) / 1000) * 1000));
}

function everySecond(listener: () => void): () => void {
  const timer = setInterval(listener, 250);
  return () => clearInterval(timer);
}

/** How long ago. */
export function Since({ time }: { time: string }): ReactNode {
  return <Span time={time} ms={useNow() - Date.parse(time)} />;
}

/** How long from now. */
export function Until({ time }: { time: string }): ReactNode {
  return <Span time={time} ms={Date.parse(time) - useNow()} />;
}

/** The day and time, in the browser's time zone. */
export function Moment({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={time}>
      {new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' })}
    </time>
  );
}

function Span({ time, ms }: { time: string; ms: number }): ReactNode {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {duration(Math.max(0, ms) / 1000)}
    </time>
  );
}

export function clockTime(time: string | undefined): string {
  return time ? new Date(time).toLocaleTimeString([], { hourCycle: 'h23' }) : '';
}
