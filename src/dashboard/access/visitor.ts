import { setMaxListeners } from 'node:events';
import { type Kind, type Ref, SELF_SUBJECT_REVIEW } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { KubeCluster } from '../../cluster/kube/cluster.ts';
import type { Target } from '../../cluster/kube/kubeconfig.ts';
import { Transport } from '../../cluster/kube/transport.ts';
import type { Cluster } from '../../cluster/port.ts';
import { groupOf } from '../../manifests/identity.ts';

/** Someone who uses the dashboard. Nothing is read or done for them but through their own `cluster`. */
export interface Visitor {
  /** As Kubernetes knows them. Null where nobody signs in. */
  name: string | null;
  cluster: Cluster;
  /** Aborts when they are signed out, or the dashboard stops. */
  signal: AbortSignal;
  signOut(): void;
  /** What RBAC would say now. It grants nothing: the API server still judges each request. An empty name is any. */
  may(verb: string, ref: Ref, subresource?: string): Promise<boolean>;
}

/** What the routes that need a visitor are given. */
export type Visited = { Variables: { visitor: Visitor } };

/** The current bearer token. */
export type TokenSource = () => Promise<string>;

/** Rejects with a 401 ApiError when the cluster does not know the token. */
export type Admit = (token: TokenSource) => Promise<Visitor>;

/** How long a token is used before its source is asked again. */
export const TOKEN_REUSE_MS = 10_000;

const CAN_I: Kind = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SelfSubjectAccessReview',
  plural: 'selfsubjectaccessreviews',
};

/** Whoever runs the dashboard, with their own credentials. */
export function owner(cluster: Cluster, signal: AbortSignal, may: Visitor['may'] = reviewer(cluster)): Visitor {
  return { name: null, cluster, signal, signOut: () => {}, may };
}

/** Takes from the target only where the server is and how to recognise it, so that no visitor gains its rights. */
export async function admitter({ server, proxy, credentials }: Target): Promise<Admit> {
  if (server.protocol !== 'https:') {
    // Such as kubectl proxy, which would answer everybody with its own rights.
    throw new Error(`Sign-in needs an API server that is reached by https, and ${server.origin} is not.`);
  }
  const { ca, servername, rejectUnauthorized } = (await credentials()).tls;
  const tls = { ca, servername, rejectUnauthorized };
  return (token) =>
    admit({ server, proxy, credentials: async () => ({ tls, headers: { authorization: `Bearer ${await token()}` } }) });
}

async function admit(target: Target): Promise<Visitor> {
  const cluster = new KubeCluster(new Transport(target, { credentialsMs: TOKEN_REUSE_MS, resendsWrites: true }));
  const ending = new AbortController();
  // Each of their streams listens to it.
  setMaxListeners(0, ending.signal);
  ending.signal.addEventListener('abort', () => void cluster.close());
  try {
    const { userInfo } = await review<{ userInfo: { username: string } }>(cluster, SELF_SUBJECT_REVIEW);
    const signOut = (): void => ending.abort();
    return { name: userInfo.username, cluster, signal: ending.signal, signOut, may: reviewer(cluster) };
  } catch (error) {
    ending.abort();
    throw error;
  }
}

function reviewer(cluster: Cluster): Visitor['may'] {
  return async (verb, { kind, namespace, name }, subresource) => {
    const resource = { group: groupOf(kind.apiVersion), resource: kind.plural, subresource };
    const resourceAttributes = { verb, ...resource, namespace, name };
    return (await review<{ allowed: boolean }>(cluster, CAN_I, { resourceAttributes })).allowed;
  };
}

async function review<Status>(cluster: Cluster, kind: Kind, spec?: object): Promise<Status> {
  const question: KubeObject = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: '' }, spec };
  return (await cluster.create(kind, question)).status as Status;
}
