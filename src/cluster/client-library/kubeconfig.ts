// This folder has all that Serin takes from @kubernetes/client-node. The package's entry point brings a client for every API,
// which costs half a second and 50 MiB, so its small modules are loaded by path. A release may move those, so package.json pins
// the version.
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js';

export {
  type Cluster,
  type Context,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
export { FileAuth } from '@kubernetes/client-node/dist/file_auth.js';
export type { Authenticator };

/** It is rare and slow to load, so it is loaded when a kubeconfig names it. */
export async function oidcAuthenticator(): Promise<Authenticator> {
  return new (await import('@kubernetes/client-node/dist/oidc_auth.js')).OpenIDConnectAuth();
}
