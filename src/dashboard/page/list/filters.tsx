import {
  type ChangeEvent,
  type FocusEvent,
  type FormEvent,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useRef,
  useState,
} from 'react';
import { ALL, type Row } from '../../protocol/messages.ts';
import { Icon } from '../parts/icon.tsx';
import { toneOf } from '../parts/phase.tsx';
import { navigate, pathOf, setQuery } from '../state/location.tsx';
import { leave } from './left.ts';

const PHASES = ['Degraded', 'Paused', 'Progressing', 'Healthy'];

/** An empty value lets every row through. */
export type Filter = Record<'q' | 'phase' | 'strategy', string>;

interface FiltersProps {
  filter: Filter;
  namespace: string;
  all: Row[];
  /** Those that pass all but the filter by phase. */
  found: Row[] | undefined;
  /** What Enter in the search opens. */
  best: Row | undefined;
}

export function Filters({ filter, namespace, all, found, best }: FiltersProps): ReactNode {
  return (
    <div className="filters">
      <Search text={filter.q} namespace={namespace} best={best} />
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

function Search({ text, namespace, best }: { text: string } & Pick<FiltersProps, 'namespace' | 'best'>): ReactNode {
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
    if (event.key === 'Enter' && best) {
      leave(namespace);
      navigate(pathOf('rollout', best.namespace, best.name));
    }
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    document.querySelector<HTMLElement>('tbody a')?.focus();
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
  // Undefined unless something has been typed that the list does not follow yet.
  const [draft, setDraft] = useState<string>();
  const go = (text: string | undefined): void => {
    const chosen = text?.trim().toLowerCase() || ALL;
    setDraft(undefined);
    if (text !== undefined && chosen !== namespace) navigate(pathOf(chosen) + location.search);
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    go(draft);
  };
  const onChange = ({ nativeEvent, target }: ChangeEvent<HTMLInputElement>): void => {
    // A pick from the list and the box's own cross have no type, or this one.
    const { inputType = 'insertReplacementText' } = nativeEvent as Partial<InputEvent>;
    if (inputType === 'insertReplacementText') go(target.value);
    else setDraft(target.value);
  };
  // A link that is being clicked must not go from under the pointer.
  const onBlur = ({ relatedTarget }: FocusEvent): void =>
    go(relatedTarget instanceof HTMLAnchorElement ? undefined : draft);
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
        value={draft ?? (namespace === ALL ? '' : namespace)}
        onChange={onChange}
        onBlur={onBlur}
      />
      <datalist id="namespaces">
        {known.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </form>
  );
}
