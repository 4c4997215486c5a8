import { type ReactNode, useLayoutEffect, useState } from 'react';
import type { Visit } from '../protocol/messages.ts';
import { Icon } from './parts/icon.tsx';
import { Link } from './state/location.tsx';
import { request } from './state/server.ts';

const THEME = 'serin-theme';

export function Header({ visit }: { visit: Visit | null | undefined }): ReactNode {
  // Loading the page afresh drops all that it knew.
  const signOut = (): void => void request('DELETE', '/session').finally(() => location.reload());
  return (
    <header className="top">
      <Link to="/" className="brand">
        <Icon name="serin" />
        Serin
      </Link>
      {visit?.cluster && (
        <span className="cluster" title="Cluster">
          {visit.cluster}
        </span>
      )}
      {visit?.demo && <span className="tag">Demo: a simulated cluster</span>}
      {visit?.readOnly && <span className="tag">Read-only</span>}
      <span className="user" title={visit?.user ?? undefined}>
        {visit?.user}
      </span>
      {visit?.user && (
        <button type="button" className="quiet" onClick={signOut}>
          Sign out
        </button>
      )}
      <ThemeButton />
    </header>
  );
}

/** The system's theme applies until the visitor chooses the other. */
function ThemeButton(): ReactNode {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const [chosen, setChosen] = useState(() => withStorage((storage) => storage.getItem(THEME)) ?? '');
  const other = (chosen || system) === 'dark' ? 'light' : 'dark';
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
    withStorage((storage) => storage.setItem(THEME, chosen));
  }, [chosen]);
  const label = `Use the ${other} theme`;
  return (
    <button
      type="button"
      className="quiet square"
      aria-label={label}
      title={label}
      onClick={() => setChosen(other === system ? '' : other)}
    >
      <Icon name="theme" />
    </button>
  );
}

/** A browser that blocks storage throws at any use of it. The choice then lasts until the page is reloaded. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
