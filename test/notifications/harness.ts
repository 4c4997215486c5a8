// Sends as the controller does, to servers on loopback. Nothing here reads the real environment.

import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { variablesOf } from '../../src/controllers/notifications/variables.ts';
import { readConfig } from '../../src/notifications/config.ts';
import { Courier } from '../../src/notifications/courier.ts';
import { ROLLOUT } from './cases.ts';

/** A ConfigMap's data, from values that are YAML already or are to be written as JSON. */
export function dataOf(keys: object): Record<string, string> {
  return Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

/** Time stands still, so no time limit passes unless the test advances the clock. */
export function sender(options = {}) {
  const [courier, clock, stop] = [
    new Courier({ env: {}, ...options }),
    new VirtualClock(Date.now()),
    new AbortController(),
  ];

  /** Gives the error, if there is one. The service is named `it`. A `block` for it comes in a template of its own. */
  function send(type: string, settings: object, letter: any): Promise<any> {
    const { template, block, recipient = '', secrets = {}, cause } = letter;
    const config = readConfig(
      dataOf({
        [`service.${type}.it`]: settings,
        ...(template && { 'template.news': template }),
        ...(block && { 'template.block': { [type]: block } }),
      }),
    );
    const aborted = {
      observedGeneration: '1',
      stableRS: 'a',
      currentPodHash: 'b',
      abort: true,
      abortedAt: '2030-01-01T00:00:00Z',
    };
    const metadata = { ...ROLLOUT.metadata, generation: 1 };
    const rollout = cause
      ? { ...ROLLOUT, metadata, status: { ...ROLLOUT.status, ...aborted, serin: { cause } } }
      : ROLLOUT;
    const variables = variablesOf(rollout, { runs: [] }, null);
    const order = {
      config,
      service: 'it',
      recipient,
      templates: [...(block ? ['block'] : []), template ? 'news' : 'rollout-aborted'],
      variables,
      secrets,
    };
    return courier.send(order, { clock, signal: stop.signal }).catch((error) => error);
  }
  return { send, clock, stop: () => stop.abort() };
}

/** An SMTP server that ends with the test. */
export async function mailServer(options = {}, onEnd = onTestFinished) {
  const self = { port: 0, connections: 0, mails: [] as any[] };
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    hideSTARTTLS: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    logger: false,
    async onData(stream, { envelope, user, secure }, done) {
      self.mails.push({
        ...(await simpleParser(stream)),
        user,
        secure,
        recipients: envelope.rcptTo.map(({ address }) => address),
      });
      done();
    },
    ...options,
  }).on('error', () => {});
  const listener = server.listen(0, '127.0.0.1').on('connection', () => self.connections++);
  await once(listener, 'listening');
  onEnd(() => void server.close());
  self.port = listener.address().port;
  return self;
}
