// Opens the providers' connections. Every one passes the address guard here, whatever URL or redirect led to it.

import { lookup } from 'node:dns';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isIP, type LookupFunction } from 'node:net';
import { delimiter, join } from 'node:path';
import { type ConnectionOptions, createSecureContext, rootCertificates } from 'node:tls';
import { buildConnector } from 'undici';
import { SafeError } from '../core/analysis/safe-error.ts';
import type { Environment } from '../network/proxy.ts';

export class DeniedAddress extends Error {
  constructor(address: string) {
    super(
      `the controller denies ${address} to providers and notifications; its operator can permit that with --allow-address`,
    );
  }
}

export function guardedConnector(permits: (ip: string) => boolean, tls: ConnectionOptions): buildConnector.connector {
  const connect = buildConnector({ ...tls, lookup: guardedLookup(permits) });
  return (target, done) => {
    // Node looks up only names.
    if (isIP(target.hostname) && !permits(target.hostname)) done(new DeniedAddress(target.hostname), null);
    else connect(target, done);
  };
}

/** The socket gets the very addresses that were checked, so a name cannot change its answer in between. */
export function guardedLookup(permits: (ip: string) => boolean): LookupFunction {
  return (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const permitted = found.filter(({ address }) => permits(address));
      const [first] = permitted;
      if (!first) return done(new DeniedAddress(found.map(({ address }) => address).join(' and ')), []);
      return options.all ? done(null, permitted) : done(null, first.address, first.family);
    });
}

/** Node's authorities, and those named in the variables by which Go programs such as Argo Rollouts are given more. */
export function trust({ SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS }: Environment): ConnectionOptions {
  if (!SSL_CERT_FILE && !SSL_CERT_DIR) return {};
  try {
    const folders = SSL_CERT_DIR?.split(delimiter).filter(Boolean) ?? [];
    const files = [SSL_CERT_FILE || [], NODE_EXTRA_CA_CERTS || [], ...folders.map(filesIn)].flat();
    const ca = [...rootCertificates, ...files.map((file) => readFileSync(file, 'utf8'))];
    return { secureContext: createSecureContext({ ca }) };
  } catch (cause) {
    const variables = 'SSL_CERT_FILE, SSL_CERT_DIR or NODE_EXTRA_CA_CERTS';
    throw new SafeError(`the controller cannot read what its ${variables} names: ${(cause as Error).message}`);
  }
}

function filesIn(folder: string): string[] {
  const paths = readdirSync(folder).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
