// A GitHub Enterprise Server with one app and one repository. It follows GitHub's OpenAPI description and its pages on apps.
import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { z } from 'zod';
import { type Answer, mock, type Seen } from '../providers/harness.ts';

export function newKey() {
  return generateKeyPairSync('rsa', {
    modulusLength: 2048,
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
}

export const APP = { id: '71', installation: '4200', ...newKey() };
export const [SHA, NEXT_SHA] = ['a1'.repeat(20), 'b2'.repeat(20)];
export const HOUR_MS = 3_600_000;

const description = z
  .string()
  .max(140)
  .regex(/^[^\u{10000}-\u{10ffff}]*$/u);
const STATUS = z.strictObject({
  state: z.enum(['error', 'failure', 'pending', 'success']),
  target_url: z.url().nullish(),
  description: description.nullish(),
  context: z.string().default('default'),
});
const DEPLOYMENT = z.strictObject({
  ref: z.string(),
  environment: z.string().default('production'),
  auto_merge: z.boolean().default(true),
  required_contexts: z.array(z.string()).optional(),
  transient_environment: z.boolean().default(false),
});
const DEPLOYMENT_STATUS = z.strictObject({
  state: z.enum(['error', 'failure', 'inactive', 'in_progress', 'queued', 'pending', 'success']),
  description: description.optional(),
  log_url: z.url().optional(),
  environment_url: z.url().optional(),
});

const refusal = (status: number, message: string): Answer => ({ status, json: { message } });
const [NOT_FOUND, INVALID] = [refusal(404, 'Not Found'), refusal(422, 'Validation Failed')];

function isAppsToken(token: string, now: number): boolean {
  const [head = '', body = '', signature = ''] = token.split('.');
  if (!verify('sha256', Buffer.from(`${head}.${body}`), APP.publicKey, Buffer.from(signature, 'base64url')))
    return false;
  const [{ alg }, { iss, iat, exp }] = [head, body].map((part) =>
    JSON.parse(Buffer.from(part, 'base64url').toString()),
  );
  const isTimely = iat * 1000 <= now && now < exp * 1000 && exp * 1000 <= now + 600_000;
  return alg === 'RS256' && iss === APP.id && [iat, exp].every(Number.isInteger) && isTimely;
}

export async function gitHub(now: () => number = Date.now) {
  const hub = {
    /** By token, when it expires. */
    tokens: new Map<string, number>(),
    permissions: ['statuses', 'deployments'],
    /** A branch or tag other than `main` is behind it. */
    refs: { main: NEXT_SHA, 'release/1.2': SHA } as Record<string, string>,
    statuses: [] as any[],
    deployments: [] as any[],
    /** Answers in the server's place, unless it gives undefined. */
    intercept: undefined as undefined | ((request: Seen) => Answer | 'nothing' | undefined),
  };
  const commitOf = (ref: string) => hub.refs[ref] ?? [SHA, NEXT_SHA].find((sha) => sha === ref);

  function grant(installation: string, token: string): Answer {
    if (!isAppsToken(token, now())) return refusal(401, 'A JSON web token could not be decoded');
    if (installation !== APP.installation) return NOT_FOUND;
    const [granted, expiry] = [`ghs_${randomUUID()}`, now() + HOUR_MS];
    hub.tokens.set(granted, expiry);
    return { status: 201, json: { token: granted, expires_at: new Date(expiry).toISOString().replace(/\.\d+/, '') } };
  }

  function createStatus(sha: string, json: unknown): Answer {
    const { data } = STATUS.safeParse(json);
    if (!data || commitOf(sha) !== sha) return INVALID;
    return { status: 201, json: { id: hub.statuses.push({ sha, ...data }) } };
  }

  function createDeployment(json: unknown): Answer {
    const { data } = DEPLOYMENT.safeParse(json);
    const sha = data && commitOf(data.ref);
    if (!data || !sha) return INVALID;
    if (data.auto_merge && sha !== hub.refs.main) return refusal(202, 'Auto-merged main into the ref on deployment.');
    const states = new Map(hub.statuses.filter((each) => each.sha === sha).map((each) => [each.context, each.state]));
    if ((data.required_contexts ?? [...states.keys()]).some((context) => states.get(context) !== 'success'))
      return refusal(409, 'Conflict: Commit status checks failed.');
    const deployment = { id: 900 + hub.deployments.length, sha, ...data, statuses: [] };
    hub.deployments.push(deployment);
    return { status: 201, json: deployment };
  }

  function listDeployments(query: URLSearchParams): Answer {
    const matches = (each) => ['sha', 'ref', 'environment'].every((key) => (query.get(key) ?? each[key]) === each[key]);
    const found = hub.deployments.filter(matches).reverse();
    return { json: found.slice(0, Number(query.get('per_page') ?? 30)) };
  }

  function createDeploymentStatus(id: string, json: unknown): Answer {
    const [deployment, { data }] = [hub.deployments.find((each) => each.id === +id), DEPLOYMENT_STATUS.safeParse(json)];
    if (!deployment) return NOT_FOUND;
    return data ? { status: 201, json: { id: deployment.statuses.push(data) } } : INVALID;
  }

  function answer({ method, url, headers, body }: Seen): Answer {
    const token = headers.authorization?.replace(/^Bearer /, '') ?? '';
    const [, installation] = /^\/api\/v3\/app\/installations\/(\d+)\/access_tokens$/.exec(url.pathname) ?? [];
    if (installation && method === 'POST') return grant(installation, token);
    const [, resource = '', rest = ''] =
      /^\/api\/v3\/repos\/shop\/web\/(statuses|deployments)\/?(.*)$/.exec(url.pathname) ?? [];
    if (!resource) return NOT_FOUND;
    if (now() >= (hub.tokens.get(token) ?? 0)) return refusal(401, 'Bad credentials');
    if (!hub.permissions.includes(resource)) return refusal(403, 'Resource not accessible by integration');
    if (method === 'GET') return resource === 'deployments' ? listDeployments(url.searchParams) : { json: [] };
    const json = JSON.parse(body);
    if (resource === 'statuses') return createStatus(rest, json);
    return rest ? createDeploymentStatus(rest.replace(/\/statuses$/, ''), json) : createDeployment(json);
  }

  const server = await mock((request) => {
    const given = hub.intercept?.(request) ?? answer(request);
    return given === 'nothing' ? undefined : given;
  });
  const enterpriseBaseURL = `${server.address}/api/v3`;
  const settings = { appID: APP.id, installationID: APP.installation, privateKey: '$key', enterpriseBaseURL };
  return Object.assign(hub, { server, settings });
}
