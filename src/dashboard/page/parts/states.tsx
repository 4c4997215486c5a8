// What stands in for content, or over content that is no longer current.
import type { ReactNode } from 'react';
import type { Problem } from '../../protocol/messages.ts';
import { Icon, type IconName } from './icon.tsx';

interface EmptyProps {
  icon: IconName;
  title: string;
  text?: string;
  children?: ReactNode;
}

export function Empty({ icon, title, text, children }: EmptyProps): ReactNode {
  return (
    <section className="empty" role="status">
      <Icon name={icon} />
      <h2>{title}</h2>
      {text && <p className="muted">{text}</p>}
      {children}
    </section>
  );
}

/** For a stream that has nothing to show. */
export function Unavailable({ problem, children }: { problem: Problem | undefined; children?: ReactNode }): ReactNode {
  if (!problem)
    return (
      <div className="loading">
        <Empty icon="running" title="Loading" />
      </div>
    );
  const [icon, title] = headingOf(problem);
  return (
    <Empty icon={icon} title={title} text={problem.error}>
      {children}
    </Empty>
  );
}

/** For a stream that has broken, or has fallen silent. */
export function Stale({ problem }: { problem: Problem | undefined }): ReactNode {
  return (
    problem && (
      <p className="stale waiting" role="alert">
        <Icon name="unplugged" />
        <span>
          <strong>{headingOf(problem)[1]}.</strong> What you see may be out of date.{' '}
          <span className="muted">{problem.error}</span>
        </span>
      </p>
    )
  );
}

function headingOf({ status }: Problem): [IconName, string] {
  if (status === 0) return ['unplugged', 'Disconnected'];
  if (status === 401 || status === 403) return ['lock', 'No access'];
  if (status === 404) return ['search', 'Not found'];
  return status === 502 ? ['unplugged', 'The cluster does not answer'] : ['warning', 'Refused'];
}
