import { type ReactNode, useEffect, useState } from 'react';
import type { Release } from '../../protocol/messages.ts';
import { request } from '../state/server.ts';

/** Each with its button's label, and what the visitor should look out for. */
const RELEASES: Record<Release, [label: string, outlook: string]> = {
  good: [
    'is good',
    'Shipped. It goes through the steps, and waits for you at any pause without a duration, and for any approval.',
  ],
  bad: ['fails requests', 'Shipped. Its metrics will get worse, until the analysis aborts it.'],
  crashing: ['crashes', 'Shipped. Its pods will keep crashing, and the crash guard aborts it in about 30 seconds.'],
  unpullable: [
    'cannot be pulled',
    'Shipped. Its pods will never start, and the progress deadline aborts it in 40 seconds.',
  ],
};

const UNMEASURED = 'Shipped. An annotation asks for no analysis, so nothing notices: abort it yourself at the pause.';

/** What is said to come should be gone before it has. */
const NOTE_MS = 12_000;

/** The demo's buttons, which stand in for a team's pipeline. */
export function Shipping({ path, annotated }: { path: string; annotated: boolean }): ReactNode {
  const [note, setNote] = useState<{ text: string; failed?: boolean }>();
  useEffect(() => {
    const timer = note && !note.failed ? setTimeout(() => setNote(undefined), NOTE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [note]);
  const ship = (release: Release): Promise<void> =>
    request('POST', `${path}/releases`, { release }).then(
      () => setNote({ text: annotated && release === 'bad' ? UNMEASURED : RELEASES[release][1] }),
      (error: Error) => setNote({ text: error.message, failed: true }),
    );
  return (
    <div className="shipping">
      <span className={note?.failed ? 'error' : 'muted'} aria-live="polite">
        {note?.text ?? 'Try it. The controller is real; pods and metrics are simulated.'}
      </span>
      <div className="buttons">
        <span>Ship a release that</span>
        {Object.entries(RELEASES).map(([release, [label]]) => (
          <button
            key={release}
            type="button"
            aria-label={`Ship a release that ${label}`}
            onClick={() => void ship(release as Release)}
          >
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}
