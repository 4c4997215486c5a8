// The controller's requests, as the API server's audit log records them.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

export interface Request {
  verb: string;
  /** With its subresource, `rollouts/status`, or the path of a request that is for none. */
  resource: string;
  name: string;
  code: number;
  at: number;
}

export const DRY_RUN = 'dry run';

/** A watch has two lines, one as it opens and one as it ends. Only the first is a request. */
export function requestsIn(text: string): Request[] {
  return text.split('\n').flatMap((line) => {
    if (!line) return [];
    const { stage, verb, objectRef = {}, requestURI, responseStatus, requestReceivedTimestamp } = JSON.parse(line);
    if (verb === 'watch' && stage !== 'ResponseStarted') return [];
    const resource = [objectRef.resource, objectRef.subresource].filter(Boolean).join('/') || requestURI.split('?')[0];
    const at = Date.parse(requestReceivedTimestamp);
    return [
      {
        verb: requestURI?.includes('dryRun=') ? DRY_RUN : verb,
        resource,
        name: objectRef.name ?? '',
        code: responseStatus?.code,
        at,
      },
    ];
  });
}

export function isWrite({ verb }: Request): boolean {
  return !['get', 'list', 'watch', DRY_RUN].includes(verb);
}

/** Counts by verb, resource and status code, the commonest first. */
export function breakdown(requests: Request[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { verb, resource, code } of requests) {
    const key = `${verb} ${resource} ${code}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
}

/** Reads each line once, however often it is asked. */
export class AuditLog {
  readonly #file: string;
  #requests: Request[] = [];
  #offset = 0;

  constructor(file: string) {
    this.#file = file;
  }

  between(from: number, to = Infinity): Request[] {
    const file = openSync(this.#file, 'r');
    const added = Buffer.alloc(fstatSync(file).size - this.#offset);
    readSync(file, added, { position: this.#offset });
    closeSync(file);
    const whole = added.lastIndexOf('\n') + 1;
    this.#offset += whole;
    this.#requests = this.#requests.concat(requestsIn(added.toString('utf8', 0, whole)));
    return this.#requests.filter(({ at }) => at >= from && at < to);
  }
}
