// https://docs.github.com/rest/commits/statuses and https://docs.github.com/rest/deployments. There is no recipient.
import { z } from 'zod';
import { type Reply, read } from '../../http/message.ts';
import { mapTexts } from '../schema/shapes.ts';
import { type Operation, settings } from './github-api.ts';
import { type Block, block, check, repositoryOf } from './github-block.ts';
import { asInstallation } from './github-installation.ts';
import { clipped, SEE_THE_REPLY, service } from './service.ts';

/** What a notification is about, and the way to its repository. */
interface Subject {
  revision: string | undefined;
  description: string;
  call(operation: Operation): Promise<Reply>;
}

type Status = NonNullable<Block['status']>;
type Deployment = NonNullable<Block['deployment']>;

const LONGEST_DESCRIPTION = 140;
const NOT_FOUND = 'check github.repoURLPath, and that the app is installed on that repository';
const STATUS_FIXES = {
  403: 'give the app write access to commit statuses',
  404: NOT_FOUND,
  422: `check that github.revisionPath is the full SHA of a commit in that repository, and ${SEE_THE_REPLY}`,
};
const DEPLOYMENT_FIXES = {
  202: 'it merged the default branch into the ref and made no deployment, so remove github.deployment.autoMerge',
  403: 'give the app write access to deployments',
  404: NOT_FOUND,
  409: 'one of github.deployment.requiredContexts has not succeeded, or autoMerge met a conflict, so remove that setting',
  422: `check that the revision or reference is in that repository, and ${SEE_THE_REPLY}`,
};

const identified = z.object({ id: z.int() });

export const github = service({
  settings,
  block,
  async send(letter, tools) {
    // A value written as a YAML block ends in a line break, and one that is then empty counts as not given.
    const rendered = mapTexts(letter.block, (text) => text.trim() || undefined) as Block;
    check(rendered);
    const repository = repositoryOf(rendered);
    const subject: Subject = {
      revision: rendered.revisionPath,
      description: descriptionOf(letter.message),
      call: (operation) => asInstallation({ ...operation, path: repository + operation.path }, letter.settings, tools),
    };
    if (rendered.status) await createStatus(rendered.status, subject);
    if (rendered.deployment) await createDeploymentStatus(rendered.deployment, subject);
  },
});

/** GitHub refuses a description with a character of four bytes, as most emoji are. */
function descriptionOf(message: string): string {
  return clipped(message.replace(/[\u{10000}-\u{10ffff}]/gu, '').trim(), LONGEST_DESCRIPTION);
}

async function createStatus({ state, label, targetURL }: Status, subject: Subject): Promise<void> {
  const { revision = '', description, call } = subject;
  const json = { state, description, context: label, target_url: targetURL };
  await call({ path: `/statuses/${encodeURIComponent(revision)}`, json, fixes: STATUS_FIXES });
}

async function createDeploymentStatus(deployment: Deployment, subject: Subject): Promise<void> {
  const { state, logURL, environmentURL, environment = 'production' } = deployment;
  const named = { ...deployment, environment };
  const id = (await findDeployment(named, subject)) ?? (await createDeployment(named, subject));
  const json = { state, description: subject.description, log_url: logURL, environment_url: environmentURL };
  await subject.call({ path: `/deployments/${id}/statuses`, json, fixes: DEPLOYMENT_FIXES });
}

/** A reference may be a branch, so only the commit tells its deployment from that of an earlier release. */
async function findDeployment(
  { reference, environment }: Deployment & { environment: string },
  { revision, call }: Subject,
): Promise<number | undefined> {
  if (!revision) return undefined;
  const query = { ...(reference ? { ref: reference, sha: revision } : { ref: revision }), environment, per_page: '1' };
  return read(await call({ path: '/deployments', query, fixes: DEPLOYMENT_FIXES }), z.array(identified))[0]?.id;
}

/** It records what the cluster has begun already. So unless the template asks, GitHub neither merges nor waits for checks. */
async function createDeployment(deployment: Deployment, { revision, call }: Subject): Promise<number> {
  const { reference, environment, autoMerge = false, requiredContexts = [], transientEnvironment } = deployment;
  const json = {
    ref: reference ?? revision,
    environment,
    auto_merge: autoMerge,
    required_contexts: requiredContexts.filter(Boolean),
    transient_environment: transientEnvironment,
  };
  return read(await call({ path: '/deployments', json, fixes: DEPLOYMENT_FIXES }), identified).id;
}
