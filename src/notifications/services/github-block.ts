// A template's `github` block, and the checks of what it rendered as. No message quotes a value: a Git URL may hold a password.
import { z } from 'zod';
import { fields, flag, optional, text } from '../schema/shapes.ts';

const status = fields({ state: optional, label: optional, targetURL: optional });

const deployment = fields({
  state: optional,
  environment: optional,
  environmentURL: optional,
  logURL: optional,
  reference: optional,
  requiredContexts: z.array(text).optional(),
  autoMerge: flag,
  transientEnvironment: flag,
});

/** They are read, so that a template which has them still serves other services. */
const UNSUPPORTED = {
  pullRequestComment: z.unknown().optional(),
  checkRun: z.unknown().optional(),
  repositoryDispatch: z.unknown().optional(),
};

export const block = fields({
  repoURLPath: optional,
  revisionPath: optional,
  status: status.optional(),
  deployment: deployment.optional(),
  ...UNSUPPORTED,
});

export type Block = z.output<typeof block>;

const STATUS_STATES = ['pending', 'success', 'failure', 'error'];
const DEPLOYMENT_STATES = [...STATUS_STATES, 'queued', 'in_progress', 'inactive'];
const SEE_IT = 'see it with `serin notifications template notify`';

/** What comes before the path: a scheme and a host, or `git@host:`. */
const SERVER = /^(?:[a-z][a-z+]*:\/\/[^/]*|[^/:]+:)/i;
const NAME = /^(?!\.+$)[\w.-]+$/;
/** Git allows none of these in a ref. A value that the Rollout lacks renders with a space. */
const NOT_A_REF = /[\p{Cc} ~^:?*[\\]|\.\.|^\./u;

/** Throws before anything is sent, so that no notification is half done for a fault in its template. */
export function check(rendered: Block): void {
  const { status, deployment, revisionPath } = rendered;
  const unsupported = Object.keys(UNSUPPORTED).find((name) => name in rendered);
  if (unsupported) throw new Error(`github.${unsupported} is not supported; remove it from the template`);
  if (!status && !deployment)
    throw new Error(
      "the trigger's templates have no github.status or github.deployment; add one to a template in `send`",
    );
  if (status) checkState('status', status.state, STATUS_STATES);
  if (deployment) checkState('deployment', deployment.state, DEPLOYMENT_STATES);
  if (deployment?.reference) checkRef('deployment.reference', deployment.reference);
  if (status || !deployment?.reference) checkRef('revisionPath', revisionPath);
}

/** The repository's path in the API. Only the service says which server is asked. */
export function repositoryOf({ repoURLPath = '' }: Block): string {
  const [owner = '', written = ''] = repoURLPath.replace(SERVER, '').split('/').filter(Boolean);
  const name = written.replace(/\.git$/, '');
  if (NAME.test(owner) && NAME.test(name)) return `/repos/${owner}/${name}`;
  throw new Error(
    `github.repoURLPath must render as a repository's URL, such as https://github.com/shop/web; ${SEE_IT}`,
  );
}

function checkState(part: string, state: string | undefined, states: string[]): void {
  if (!states.includes(state ?? ''))
    throw new Error(`github.${part}.state must render as one of ${states.join(', ')}; ${SEE_IT}`);
}

function checkRef(field: string, ref: string | undefined): void {
  if (!ref || NOT_A_REF.test(ref)) throw new Error(`github.${field} must render as a commit's SHA or a ref; ${SEE_IT}`);
}
