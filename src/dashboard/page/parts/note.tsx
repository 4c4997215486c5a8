// What came of a command, shown over the foot of the page.
import { type ReactNode, useEffect, useState } from 'react';
import type { Outcome } from '../../protocol/messages.ts';

const NOTE_MS = 6000;
/** A long note stays for as long as it takes to read. */
const MS_PER_CHARACTER = 70;

interface Notes {
  toast: ReactNode;
  say(text: string): void;
  tell(outcome: Outcome): void;
  /** It stays until it is dismissed. */
  report(error: Error): void;
}

export function useNotes(): Notes {
  const [note, setNote] = useState<{ text: string; failed?: boolean }>();
  useEffect(() => {
    const shownMs = Math.max(NOTE_MS, (note?.text.length ?? 0) * MS_PER_CHARACTER);
    const timer = note && !note.failed ? setTimeout(() => setNote(undefined), shownMs) : undefined;
    return () => clearTimeout(timer);
  }, [note]);
  return {
    toast: note && (
      <p className={`toast ${note.failed ? 'bad' : 'idle'}`} role="alert">
        {note.text}
        <button type="button" className="quiet" onClick={() => setNote(undefined)}>
          Dismiss
        </button>
      </p>
    ),
    say: (text) => setNote({ text }),
    tell: ({ changed, note: text }) =>
      setNote(text ? { text: `${changed ? 'Done' : 'Nothing was changed'}: ${text}.` } : undefined),
    report: (error) => setNote({ text: error.message, failed: true }),
  };
}
