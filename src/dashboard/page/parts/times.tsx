import type { ReactNode } from 'react';
import type { Standing } from '../../../status/standing.ts';
import { Since, Until } from './time.tsx';

/** How long it has been as it is, and how much longer it will be. */
export function Times({
  state,
  since,
  until,
  deadline,
}: Pick<Standing, 'state' | 'since' | 'until'> & { deadline?: string | undefined }): ReactNode {
  return (
    <span className="muted times">
      {since && (
        <span>
          {state !== 'aborted' && 'for '}
          <Since time={since} />
          {state === 'aborted' && ' ago'}
        </span>
      )}
      {until && (
        <span>
          goes on in <Until time={until} />
        </span>
      )}
      {deadline && (
        <span>
          deadline in <Until time={deadline} />
        </span>
      )}
    </span>
  );
}
