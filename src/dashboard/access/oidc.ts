// OpenID Connect's code flow, with PKCE. The ID token that it yields is the visitor's token for the API server.
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as oidc from 'openid-client';
import { type Log, messageOf } from '../../runtime/log.ts';
import type { SignInFailure } from '../protocol/messages.ts';
import type { Sessions } from './sessions.ts';
import { originFor, type Site } from './site.ts';
import { TOKEN_REUSE_MS, type TokenSource } from './visitor.ts';

export interface OidcOptions {
  issuer: string;
  clientId: string;
  /** Without one, the dashboard is a public client. */
  clientSecret: string | undefined;
  /** Default: the usual ones, of those that the provider offers. */
  scopes: string[] | undefined;
}

export interface IdentityProvider {
  config: oidc.Configuration;
  scope: string;
}

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

const USUAL_SCOPES = ['email', 'profile', 'groups', 'offline_access'];
const ATTEMPT = 'serin-sign-in';
const ATTEMPT_SECONDS = 600;
const LONGEST_RETURN_PATH = 1024;
const RENEW_BEFORE_MS = 3 * TOKEN_REUSE_MS;

export async function discover({ issuer, clientId, clientSecret, scopes }: OidcOptions): Promise<IdentityProvider> {
  const url = URL.parse(issuer);
  if (url?.protocol !== 'https:') throw new Error('--oidc-issuer-url must be a URL that starts with https://.');
  // The one method that every provider must support.
  const authentication = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None();
  try {
    const config = await oidc.discovery(url, clientId, undefined, authentication);
    // Some providers refuse a whole request for one scope that they do not know.
    const { scopes_supported: offered = ['email', 'profile'] } = config.serverMetadata();
    const wanted = scopes ?? USUAL_SCOPES.filter((scope) => offered.includes(scope));
    return { config, scope: [...new Set(['openid', ...wanted])].join(' ') };
  } catch (error) {
    throw new Error(`Cannot read the OpenID configuration of ${url.origin}${url.pathname}: ${reasonOf(error)}`);
  }
}

export function oidcRoutes({ config, scope }: IdentityProvider, site: Site, sessions: Sessions, log: Log): Hono {
  const home = `${site.root}/`;
  const callback = (c: Context): URL =>
    new URL(`${site.root}/api/v1/oidc/callback`, originFor(site, c.req.header('host') ?? ''));

  /** What must be remembered goes in a cookie, so that a stranger's attempts cost the server nothing. */
  async function start(c: Context): Promise<Response> {
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    const next = (c.req.query('next') ?? '').slice(0, LONGEST_RETURN_PATH);
    sessions.cookies.set(c, ATTEMPT, `${new URLSearchParams({ state, nonce, verifier, next })}`, ATTEMPT_SECONDS);
    const parameters = {
      redirect_uri: callback(c).href,
      scope,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      // The standard grants offline access only on this condition.
      ...(scope.split(' ').includes('offline_access') && { prompt: 'consent' }),
    };
    return c.redirect(oidc.buildAuthorizationUrl(config, parameters).href);
  }

  async function finish(c: Context): Promise<Response> {
    const attempt = new URLSearchParams(sessions.cookies.get(c, ATTEMPT));
    const { state, nonce, verifier, next = '' } = Object.fromEntries(attempt);
    const fail = (failure: SignInFailure): Response => c.redirect(`${home}?sign-in=${failure}`);
    sessions.cookies.set(c, ATTEMPT, '', 0);
    if (!state || !nonce || !verifier) return fail('expired');
    try {
      const answer = new URL(new URL(c.req.url).search, callback(c));
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      await sessions.signIn(c, async () =>
        renewing(config, await oidc.authorizationCodeGrant(config, answer, checks), log),
      );
    } catch (error) {
      log.warn({ error: reasonOf(error) }, 'sign-in failed');
      return fail(error instanceof HTTPException && error.status === 401 ? 'unknown-to-cluster' : 'failed');
    }
    // With the origin spelled out, no `next` can lead to another site.
    return c.redirect(new URL(callback(c).origin + home + next).href);
  }

  return new Hono().get('/start', start).get('/callback', finish);
}

/** When the token cannot be renewed it is used as it is, and the API server's refusal ends the session. */
function renewing(config: oidc.Configuration, first: Tokens, log: Log): TokenSource {
  let latest = first;
  let refreshToken = first.refresh_token;
  let turn = Promise.resolve();

  async function renew(): Promise<void> {
    if (!refreshToken || (latest.claims()?.exp ?? 0) * 1000 - Date.now() > RENEW_BEFORE_MS) return;
    const tokens = await oidc.refreshTokenGrant(config, refreshToken);
    refreshToken = tokens.refresh_token ?? refreshToken;
    if (tokens.claims()?.sub === first.claims()?.sub) latest = tokens;
  }

  return async () => {
    // One at a time, since a provider may take a refresh token's second use for theft.
    turn = turn.then(renew).catch((error) => log.warn({ error: reasonOf(error) }, 'cannot renew an ID token'));
    await turn;
    return latest.id_token ?? '';
  };
}

/** With OAuth's or the network's code for it. Nothing else of the error is safe to show, as it may hold the tokens. */
function reasonOf(error: unknown): string {
  const { error: oauthCode, cause } = error as { error?: string; cause?: { code?: string } };
  const code = oauthCode ?? cause?.code;
  return typeof code === 'string' ? `${messageOf(error)} (${code})` : messageOf(error);
}
