import { readFileSync } from 'node:fs';
import { systemClock } from '../../cluster/clock.ts';
import { connect } from '../../cluster/kube/connect.ts';
import { loadTarget } from '../../cluster/kube/kubeconfig.ts';
import { withoutSignIn, withSignIn } from '../../dashboard/access/access.ts';
import { discover, type OidcOptions } from '../../dashboard/access/oidc.ts';
import { type Site, siteOf } from '../../dashboard/access/site.ts';
import type { Tools } from '../../dashboard/access/tools.ts';
import { admitter, owner } from '../../dashboard/access/visitor.ts';
import { readAssets } from '../../dashboard/assets.ts';
import type { Dashboard } from '../../dashboard/dashboard.ts';
import { Demo } from '../../dashboard/demo/demo.ts';
import { within } from '../../dashboard/live/within.ts';
import { serve, type Tls } from '../../dashboard/server.ts';
import { logFor } from '../controller/log.ts';
import type { ConnectionFlags } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';

export interface DashboardFlags extends ConnectionFlags {
  port: number;
  rootPath: string;
  readOnly?: boolean;
  embedded?: boolean;
  address: string;
  publicUrl?: string;
  auth?: 'token' | 'oidc';
  oidcIssuerUrl?: string;
  oidcClientId?: string;
  oidcClientSecretFile?: string;
  oidcScopes?: string;
  tlsCertFile?: string;
  tlsPrivateKeyFile?: string;
}

type Backing = Pick<Dashboard, 'access' | 'demo' | 'cluster' | 'usualNamespace'>;

/** Runs until SIGTERM or SIGINT. */
export async function runDashboardCommand(flags: DashboardFlags, terminal: Terminal): Promise<void> {
  const { namespace = null, readOnly = false, auth } = flags;
  const site = siteOf({ ...flags, signsIn: auth !== undefined });
  const [tls, oidc, assets] = [tlsOf(flags, site), oidcOf(flags), readAssets()];
  const { signal, end } = within(terminal.onInterrupt());
  const tools: Tools = { clock: systemClock, log: logFor({ loglevel: 'info', logformat: 'json' }), signal };

  try {
    const backing = await backingFor(flags, site, oidc, tools);
    const { url, stopped } = await serve({ site, assets, tools, namespace, readOnly, ...backing }, tls);
    terminal.stderr.write(`The dashboard is at ${url}\n`);
    await Promise.all([stopped, backing.demo?.keepTime()]);
  } finally {
    end();
  }
}

async function backingFor(
  flags: DashboardFlags,
  site: Site,
  oidc: OidcOptions | undefined,
  tools: Tools,
): Promise<Backing> {
  if (flags.embedded) {
    const demo = new Demo(tools);
    await demo.prepare();
    return { demo, access: withoutSignIn(demo.visitor), cluster: null, usualNamespace: 'default' };
  }
  if (flags.auth) {
    const target = await loadTarget(flags);
    const access = withSignIn(site, await admitter(target), oidc && (await discover(oidc)), tools);
    return { access, cluster: target.name ?? null, usualNamespace: target.namespace || 'default' };
  }
  const connection = await connect(flags);
  tools.signal.addEventListener('abort', () => void connection.close());
  const access = withoutSignIn(owner(connection, tools.signal));
  return { access, cluster: connection.name ?? null, usualNamespace: connection.namespace };
}

function oidcOf(flags: DashboardFlags): OidcOptions | undefined {
  const { auth, oidcIssuerUrl: issuer, oidcClientId: clientId, oidcClientSecretFile: file, oidcScopes } = flags;
  if (auth !== 'oidc') {
    if (issuer || clientId || file) throw new Error('The --oidc flags have no effect without --auth oidc. Add it.');
    return undefined;
  }
  if (!issuer || !clientId) throw new Error('--auth oidc needs --oidc-issuer-url and --oidc-client-id.');
  const clientSecret = file && readFileSync(file, 'utf8').trim();
  return { issuer, clientId, clientSecret, scopes: oidcScopes?.split(/[\s,]+/).filter(Boolean) };
}

function tlsOf({ tlsCertFile: cert, tlsPrivateKeyFile: key }: DashboardFlags, { publicUrl }: Site): Tls | undefined {
  if (!cert && !key) return undefined;
  if (!cert || !key || publicUrl?.protocol !== 'https:') {
    throw new Error('To serve https, give --tls-cert-file, --tls-private-key-file and a --public-url with https://.');
  }
  return { cert: readFileSync(cert, 'utf8'), key: readFileSync(key, 'utf8') };
}
