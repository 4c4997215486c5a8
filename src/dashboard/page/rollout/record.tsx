import type { ReactNode } from 'react';
import { describeCommand } from '../../../api/commands.ts';
import type { RecordedCommand } from '../../../api/schema/policy-record.ts';
import { Moment } from '../parts/time.tsx';

/** Who did what, the latest first. */
export function CommandRecord({ commands }: { commands: RecordedCommand[] }): ReactNode {
  return (
    commands.length > 0 && (
      <section className="card" aria-labelledby="record">
        <h2 id="record">Record</h2>
        <ol className="record">
          {[...commands.entries()].reverse().map(([index, command]) => (
            <li key={index}>
              <Moment time={command.at} />
              <span className={command.ignored ? 'muted' : undefined}>{describeCommand(command)}</span>
            </li>
          ))}
        </ol>
      </section>
    )
  );
}
