import { Component, type ReactNode, useEffect, useState } from 'react';
import { ALL, type Session, type Visit } from '../protocol/messages.ts';
import { Header } from './header.tsx';
import { ListPage } from './list/page.tsx';
import { Empty } from './parts/states.tsx';
import { RolloutPage } from './rollout/page.tsx';
import { SignIn } from './sign-in.tsx';
import { Link, useLocation } from './state/location.tsx';
import { request, SESSION_CHANGED } from './state/server.ts';

export function App(): ReactNode {
  const { session, error } = useSession();
  return (
    <>
      <Header visit={session?.visit} />
      <main>
        {session?.visit && <Page visit={session.visit} />}
        {session && !session.visit && <SignIn method={session.signIn} />}
        {!session && error && <Empty icon="unplugged" title="Not connected" text={`${error} Reload to try again.`} />}
      </main>
    </>
  );
}

function useSession(): { session?: Session; error?: string } {
  const [state, setState] = useState<{ session?: Session; error?: string }>({});
  useEffect(() => {
    const load = (): void =>
      void request<Session>('GET', '/session').then(
        (session) => setState({ session }),
        (error) => setState((last) => ({ ...last, error: error.message })),
      );
    load();
    addEventListener(SESSION_CHANGED, load);
    return () => removeEventListener(SESSION_CHANGED, load);
  }, []);
  return state;
}

function Page({ visit }: { visit: Visit }): ReactNode {
  const { segments } = useLocation();
  const [first = visit.namespace ?? ALL, ...rest] = segments ?? [];
  if (!segments || (rest.length > 0 && first !== 'rollout') || rest.length > 2)
    return (
      <Empty icon="search" title="Not found" text="The dashboard has no page at this address.">
        <title>Not found · Serin</title>
        <Link to="/">Go to the list of Rollouts</Link>
      </Empty>
    );
  const name = rest.pop();
  return (
    // The list stays as its namespace changes, so that the box for that keeps the focus.
    <Boundary key={name === undefined ? '' : segments.join('/')}>
      {name === undefined ? (
        <ListPage visit={visit} namespace={first} />
      ) : (
        <RolloutPage visit={visit} namespace={rest[0] ?? visit.namespace ?? visit.usualNamespace} name={name} />
      )}
    </Boundary>
  );
}

/** Keeps the header, and so a way out, if a page cannot be drawn. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <Empty icon="warning" title="This page cannot be shown" text={error.message} />
    ) : (
      this.props.children
    );
  }
}
