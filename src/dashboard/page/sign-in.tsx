import { type FormEvent, type ReactNode, useState } from 'react';
import type { SignInFailure, SignInMethod } from '../protocol/messages.ts';
import { ROOT, useLocation } from './state/location.tsx';
import { API, request, SESSION_CHANGED } from './state/server.ts';

const FAILURES = new Map<string | null, string>(
  Object.entries({
    expired: 'That sign-in took too long, or began in another browser. Try again.',
    failed: "The identity provider did not sign you in. The dashboard's log says why.",
    'unknown-to-cluster': "The cluster does not accept this provider's tokens. Check the API server's OIDC settings.",
  } satisfies Record<SignInFailure, string>),
);

export function SignIn({ method }: { method: SignInMethod }): ReactNode {
  return (
    <section className="card sign-in">
      <title>Sign in · Serin</title>
      <h1>Sign in</h1>
      <p className="muted">You will see and do only what your Kubernetes roles allow.</p>
      {method === 'oidc' ? <ByProvider /> : <ByToken />}
    </section>
  );
}

function ByProvider(): ReactNode {
  const failure = FAILURES.get(useLocation().query.get('sign-in'));
  const next = location.pathname.slice(ROOT.length + 1) + (failure ? '' : location.search);
  return (
    <>
      {failure && (
        <p className="error" role="alert">
          {failure}
        </p>
      )}
      <a className="button primary" href={`${API}/oidc/start?${new URLSearchParams({ next })}`}>
        Continue with single sign-on
      </a>
    </>
  );
}

function ByToken(): ReactNode {
  const [error, setError] = useState<string>();
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const token = new FormData(event.currentTarget).get('token');
    event.currentTarget.reset();
    request('POST', '/session', { token }).then(
      () => dispatchEvent(new Event(SESSION_CHANGED)),
      (failure) => setError(failure.message),
    );
  };
  return (
    <form method="post" onSubmit={submit}>
      <label className="field">
        Kubernetes token
        <input name="token" type="password" autoComplete="off" required />
      </label>
      <p className="muted small">
        For a service account:
        <br />
        <code>kubectl create token NAME</code>
      </p>
      {error && (
        <p className="error" role="alert">
          {error}
        </p>
      )}
      <button type="submit" className="primary">
        Sign in
      </button>
    </form>
  );
}
