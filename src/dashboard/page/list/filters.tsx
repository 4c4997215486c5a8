import { type FormEvent, type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { ALL, type Row } from '../../protocol/messages.ts';
import { Icon } from '../parts/icon.tsx';
import { toneOf } from '../parts/phase.tsx';
import { navigate, pathOf, setQuery } from '../state/location.tsx';

/** Those that need a person first. */
export const PHASES = ['Degraded', 'Paused', 'Progressing', 'Healthy'];

/** An empty value lets every row through. */
export type Filter = Record<'q' | 'phase' | 'strategy', string>;

interface FiltersProps {
  filter: Filter;
  namespace: string;
  all: Row[];
  /** Those that pass all but the filter by phase. */
  found: Row[] | undefined;
}

export function Filters({ filter, namespace, all, found }: FiltersProps): ReactNode {
  return (
    <div className="filters">
      <Search text={filter.q} />
      <Namespace namespace={namespace} known={[...new Set(all.map((row) => row.namespace))].sort()} />
      <select
        aria-label="Strategy"
        value={filter.strategy}
        onChange={({ target }) => setQuery({ strategy: target.value })}
      >
        <option value="">Any strategy</option>
        <option value="canary">Canary</option>
        <option value="blueGreen">Blue-green</option>
      </select>
      <div className="chips">
        {['', ...PHASES].map((phase) => (
          <button
            key={phase}
            type="button"
            className={toneOf(phase)}
            aria-pressed={phase === filter.phase}
            onClick={() => setQuery({ phase })}
          >
            {phase && <span className="dot" />}
            {phase || 'All'}{' '}
            <span className="count">{found?.filter((row) => !phase || row.phase === phase).length}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

function Search({ text }: { text: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: globalThis.KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  const toRows = (event: KeyboardEvent): void => {
    const first = document.querySelector<HTMLElement>('tbody a');
    if (event.key === 'Enter') first?.click();
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    first?.focus();
  };
  return (
    <search>
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search names and images"
        value={text}
        onChange={({ target }) => setQuery({ q: target.value })}
        onKeyDown={toRows}
      />
      <kbd>/</kbd>
    </search>
  );
}

/** It can be typed, since many people may not list namespaces. */
function Namespace({ namespace, known }: { namespace: string; known: string[] }): ReactNode {
  const go = (name: string): void => navigate(pathOf(name.trim() || ALL) + location.search);
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    go(String(new FormData(event.currentTarget).get('namespace')));
  };
  const onPick = ({ nativeEvent, currentTarget }: FormEvent<HTMLInputElement>): void => {
    const { inputType = 'insertReplacementText' } = nativeEvent as Partial<InputEvent>;
    if (inputType === 'insertReplacementText') go(currentTarget.value);
  };
  return (
    <form onSubmit={submit}>
      <input
        name="namespace"
        type="search"
        list="namespaces"
        aria-label="Namespace"
        placeholder="All namespaces"
        autoComplete="off"
        autoCapitalize="off"
        defaultValue={namespace === ALL ? '' : namespace}
        onInput={onPick}
      />
      <datalist id="namespaces">
        {known.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </form>
  );
}
