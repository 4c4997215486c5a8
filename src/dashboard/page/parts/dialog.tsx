import { type FormEvent, type ReactNode, useId, useState } from 'react';

interface DialogProps {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  danger?: boolean;
  /** If it rejects, the dialog stays and shows why. */
  onConfirm(fields: FormData): Promise<unknown>;
  /** Hears of a failure that comes after the dialog has been closed. */
  onLateFailure(error: Error): void;
  onClose(): void;
  children: ReactNode;
}

/** The browser gives the focus to the first field, or else to Cancel, so a stray Enter does no harm. */
export function Dialog({ title, verb, danger, onConfirm, onLateFailure, onClose, children }: DialogProps): ReactNode {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const heading = useId();
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const dialog = event.currentTarget.closest('dialog');
    if (busy) return;
    setState({ busy: true });
    onConfirm(new FormData(event.currentTarget)).then(
      () => dialog?.close(),
      (failure) => (dialog?.open ? setState({ error: failure.message }) : onLateFailure(failure)),
    );
  };
  return (
    <dialog ref={showModal} aria-labelledby={heading} onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        {children}
        {error && (
          <p className="error" role="alert">
            {error}
          </p>
        )}
        <div className="buttons">
          <span className="muted small sent" role="status">
            {busy && 'Sent. Closing this does not take it back.'}
          </span>
          <button type="button" onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
            {busy ? 'Close' : 'Cancel'}
          </button>
          <button type="submit" className={danger ? 'primary danger' : 'primary'} aria-disabled={busy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}
