// The address is the page's state, so every view can be linked to.
import { tryDecodeURIComponent } from 'hono/utils/url';
import { type AnchorHTMLAttributes, type MouseEvent, type ReactNode, useSyncExternalStore } from 'react';

export const ROOT = document.documentElement.dataset.root ?? '';

export function pathOf(...segments: string[]): string {
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join('');
}

/** `segments` is undefined outside the dashboard's root. */
export function useLocation(): { segments: string[] | undefined; query: URLSearchParams } {
  const { pathname, searchParams } = new URL(useSyncExternalStore(onNavigation, () => location.href));
  return {
    segments: `${pathname}/`.startsWith(`${ROOT}/`)
      ? pathname.slice(ROOT.length).split('/').filter(Boolean).map(tryDecodeURIComponent)
      : undefined,
    query: searchParams,
  };
}

function onNavigation(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export function navigate(path: string): void {
  history.pushState(null, '', ROOT + path);
  scrollTo(0, 0);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Adds no entry to the history. An empty value removes the parameter. */
export function setQuery(values: Record<string, string>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, '', url);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function Link({ to, ...rest }: { to: string } & AnchorHTMLAttributes<HTMLAnchorElement>): ReactNode {
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return <a href={ROOT + to} onClick={follow} {...rest} />;
}
