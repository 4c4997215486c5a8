// Acts as a GitHub App's installation: the app's key signs a JSON Web Token, which earns a token that lasts an hour.
import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import { z } from 'zod';
import { Expiring } from '../../http/credentials.ts';
import { type Reply, read } from '../../http/message.ts';
import { ask, done, type Operation, type Settings } from './github-api.ts';
import type { Tools } from './service.ts';

/** GitHub refuses one that begins in its future or ends over ten minutes into it, so each end leaves a minute for the clocks. */
const [ISSUED_SECONDS, EXPIRES_SECONDS] = [-60, 540];
/** GitHub's keys have 2,048 bits. A far longer one would hold up the thread that all namespaces share. */
const MOST_BITS = 4096;
const MEMORY_KEY = 'github tokens';

const grant = z.object({ token: z.string().regex(/^[!-~]+$/), expires_at: z.iso.datetime({ offset: true }) });

export async function asInstallation(operation: Operation, settings: Settings, tools: Tools): Promise<Reply> {
  const tokens = tokensIn(tools);
  const kept = tokens.get(settings, tools.clock.now());
  const reply = kept === undefined ? undefined : await ask(operation, kept, settings, tools);
  // A token can be revoked before it expires.
  if (reply && reply.status !== 401) return done(operation, reply, tools);
  const { token, expires_at: expiry } = await requestToken(settings, tools);
  tokens.set(settings, token, Date.parse(expiry));
  return done(operation, await ask(operation, token, settings, tools), tools);
}

function tokensIn({ memory }: Tools): Expiring<string> {
  if (!memory.has(MEMORY_KEY)) memory.set(MEMORY_KEY, new Expiring());
  return memory.get(MEMORY_KEY) as Expiring<string>;
}

async function requestToken(settings: Settings, tools: Tools): Promise<z.output<typeof grant>> {
  const id = settings.installationID.trim();
  if (!/^\d+$/.test(id))
    throw new Error("the service's installationID must be the number that ends the address of the installation's page");
  const operation = {
    path: `/app/installations/${id}/access_tokens`,
    json: {},
    fixes: {
      401: "check the service's appID and privateKey, and this machine's clock",
      403: "check that the app's installation is not suspended",
      404: "check the service's installationID, and that an Enterprise Server's enterpriseBaseURL ends in /api/v3",
    },
  };
  tools.conceal(settings.privateKey);
  const reply = await ask(operation, jsonWebToken(settings, tools.clock.now()), settings, tools);
  return read(done(operation, reply, tools), grant);
}

function jsonWebToken({ appID, privateKey }: Settings, now: number): string {
  const seconds = Math.floor(now / 1000);
  const claims = { iss: appID.trim(), iat: seconds + ISSUED_SECONDS, exp: seconds + EXPIRES_SECONDS };
  const signed = [{ alg: 'RS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), keyIn(privateKey)).toString('base64url')}`;
}

function keyIn(pem: string): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa' && Number(key.asymmetricKeyDetails?.modulusLength) <= MOST_BITS) return key;
  } catch {
    // OpenSSL's own message names neither the setting nor a fix.
  }
  throw new Error("the service's privateKey is not an app's RSA key; give the whole .pem file, with its line breaks");
}
