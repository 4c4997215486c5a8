// Signs requests to AWS. The AWS SDK is loaded only here, on first use.
import { oneOf, SafeError } from '../core/analysis/safe-error.ts';
import type { Expiring, Session } from './credentials.ts';
import type { Request } from './message.ts';

export interface SigV4 {
  region?: string | undefined;
  profile?: string | undefined;
  roleArn?: string | undefined;
}

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

/** The codes of errors that AWS's services have in common, those of STS, and those of the SDK and its connections. */
export const AWS_ERRORS = [
  'AccessDenied',
  'AccessDeniedException',
  'CredentialsProviderError',
  'ECONNREFUSED',
  'ENOTFOUND',
  'ExpiredToken',
  'ExpiredTokenException',
  'IDPRejectedClaim',
  'IncompleteSignature',
  'IncompleteSignatureException',
  'InternalFailure',
  'InvalidClientTokenId',
  'InvalidIdentityToken',
  'InvalidNextToken',
  'InvalidParameterCombinationException',
  'InvalidParameterValueException',
  'InvalidSignatureException',
  'RegionDisabledException',
  'RequestExpired',
  'ServiceUnavailable',
  'SignatureDoesNotMatch',
  'TimeoutError',
  'UnrecognizedClientException',
  'ValidationError',
  'ValidationException',
];

const PROMETHEUS = 'aps';
const REGION_IN_HOSTNAME = /\.([a-z]+(?:-[a-z]+)+-\d+)\./;

/** Keys with no expiry are read again this often, since their file may be replaced. */
const REREAD_MS = 300_000;

export async function sign(
  request: Request,
  settings: SigV4,
  kept: Expiring<AwsCredentials>,
  { clock, conceal }: Session,
): Promise<Request> {
  const { url, method, body, awsService = PROMETHEUS } = request;
  const region = settings.region || REGION_IN_HOSTNAME.exec(url.hostname)?.[1];
  if (!region || !/^[a-z\d-]+$/.test(region))
    throw new SafeError('authentication.sigv4 needs a region, such as us-east-1');

  let credentials = kept.get(settings, clock.now());
  if (!credentials) {
    credentials = await findCredentials(settings, region);
    kept.set(settings, credentials, credentials.expiration?.getTime() ?? clock.now() + REREAD_MS);
  }
  const { accessKeyId, secretAccessKey, sessionToken } = credentials;
  for (const secret of [accessKeyId, secretAccessKey, sessionToken]) if (secret) conceal(secret);

  const [{ SignatureV4 }, { Sha256 }] = await Promise.all([
    import('@smithy/signature-v4'),
    import('@smithy/core/checksum'),
  ]);
  const signer = new SignatureV4({ service: awsService, region, credentials, sha256: Sha256 });
  const { protocol, hostname, host, pathname: path, searchParams } = url;
  const query = Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]));
  const unsigned = { method, protocol, hostname, path, query, body, headers: { host, ...request.headers } };
  const { headers } = await signer.sign(unsigned, { signingDate: new Date(clock.now()) });
  // The signature covers the query as AWS writes it, in which a space is never a plus.
  const sent = new URL(url);
  sent.search = url.search.replaceAll('+', '%20');
  return { ...request, url: sent, headers };
}

/** The address guard leaves the SDK's requests alone: a pod's identity is served link-local. */
async function findCredentials({ profile, roleArn }: SigV4, region: string): Promise<AwsCredentials> {
  const { fromIni, fromNodeProviderChain, fromTemporaryCredentials } = await import('@aws-sdk/credential-providers');
  const { AWS_CONNECTIONS } = await import('./aws-connections.ts');
  const clientConfig = { region, requestHandler: AWS_CONNECTIONS };
  const masterCredentials = profile ? fromIni({ clientConfig, profile }) : fromNodeProviderChain({ clientConfig });
  try {
    if (!roleArn) return await masterCredentials();
    const params = { RoleArn: roleArn, RoleSessionName: 'serin' };
    return await fromTemporaryCredentials({ masterCredentials, clientConfig, params })();
  } catch (error) {
    if (error instanceof SafeError) throw new SafeError(`could not get AWS credentials: ${error.message}`);
    const { name, code = name } = error as Error & { code?: string };
    // Only a known code is told. The SDK's requests have credentials of their own, which a signature error repeats.
    const type = oneOf(AWS_ERRORS, code) ?? 'an unknown error';
    throw new SafeError(
      `could not get AWS credentials (${type}); check the controller's identity, profile and roleArn`,
    );
  }
}
