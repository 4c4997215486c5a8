// kubectl's flags that take precedence over a kubeconfig.
import type { ClusterEntry, User } from './entries.ts';

export interface Overrides {
  server?: string;
  certificateAuthority?: string;
  insecureSkipTlsVerify?: boolean;
  tlsServerName?: string;
  token?: string;
  clientCertificate?: string;
  clientKey?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

export function overrideCluster(cluster: ClusterEntry, overrides: Overrides): ClusterEntry {
  const { server = cluster.server, tlsServerName = cluster.tlsServerName, certificateAuthority: caFile } = overrides;
  const trust = caFile ? { caFile, caData: undefined, skipTLSVerify: false } : {};
  return {
    ...cluster,
    server,
    tlsServerName,
    ...trust,
    ...(overrides.insecureSkipTlsVerify && { skipTLSVerify: true }),
  };
}

/** Credentials that are given replace the kubeconfig's, or a server would prefer its certificate to the token. */
export function overrideUser(user: User, { token, clientCertificate, clientKey }: Overrides): User {
  if (!clientCertificate !== !clientKey) throw new Error('Pass --client-certificate and --client-key together.');
  if (token === undefined && !clientCertificate) return user;
  return { name: user.name, token, certFile: clientCertificate, keyFile: clientKey };
}
