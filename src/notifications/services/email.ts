// SMTP, through nodemailer, which is loaded on first use.
import { once } from 'node:events';
import { isIP, Socket } from 'node:net';
import type { z } from 'zod';
import { withinTimeLimit } from '../../cluster/clock.ts';
import { SafeError, safeMessageOf } from '../../core/analysis/safe-error.ts';
import { DeniedAddress, guardedLookup, trust } from '../../http/connector.ts';
import { fields, flag, optional, text, whole } from '../schema/shapes.ts';
import { SEE_THE_REPLY, Setback, service, TIMEOUT_MS, type Tools } from './service.ts';

const settings = fields({
  host: text,
  port: whole.refine((port) => port > 0 && port < 65_536, 'must be from 1 to 65535'),
  from: text,
  username: optional,
  password: optional,
  html: flag,
  insecure_skip_verify: flag,
});

type Settings = z.output<typeof settings>;

const IMPLICIT_TLS_PORT = 465;
const LOCAL = ['localhost', '127.0.0.1', '::1'];

/** A conversation has many turns, and servers scan a message before they answer. */
const CONVERSATION_MS = 3 * TIMEOUT_MS;

/** By the error's code, since its text may quote the server or its certificate. */
const FIXES = new Map([
  ['ENOTFOUND', 'its name is not in DNS'],
  ['EAI_AGAIN', 'DNS did not answer'],
  ['ECONNREFUSED', 'it refused the connection'],
  ['ETIMEDOUT', 'it did not answer in time'],
  ['ECONNECTION', 'it closed the connection'],
  ['ESOCKET', 'the connection broke; check the port, and that its certificate is valid and trusted'],
  ['ETLS', 'check that it offers STARTTLS, and that its certificate is valid and trusted'],
  ['EPROTOCOL', 'check that the port is one for SMTP'],
  ['EAUTH', 'check the username and the password'],
  ['EENVELOPE', 'check the addresses of the sender and the recipients'],
]);

export const email = service({
  settings,
  block: fields({ subject: optional, body: optional }),
  formats: (settings) => (settings?.html ? { body: 'html', message: 'html' } : ({} as Record<string, never>)),
  async send({ settings, recipient, message, block }, tools) {
    if (!recipient.includes('@') || /\p{Cc}/u.test(recipient)) throw new Error('the recipient is not an email address');
    const content = { [settings.html ? 'html' : 'text']: block.body ?? message };
    const mail = { from: settings.from, to: recipient, subject: block.subject?.trim() ?? '', ...content };
    const refused = await withSocket(tools, (socket) => converse(socket, settings, mail, tools));
    // The others have it, so it is not sent again.
    if (refused.length > 0) throw new Error(`the mail server refused ${refused.join(', ')}`);
  },
});

/** Ends the work, and closes the socket, when the time is up or the signal aborts. */
async function withSocket<T>(tools: Tools, work: (socket: Socket) => Promise<T>): Promise<T> {
  const socket = new Socket().on('error', () => {});
  const tooLate = `it did not answer within ${CONVERSATION_MS / 1000}s`;
  try {
    return await withinTimeLimit(tools, CONVERSATION_MS, tooLate, () => work(socket));
  } catch (error) {
    const { message, code = '', responseCode = 0 } = error as Error & { code?: string; responseCode?: number };
    // The library takes any number at the start of a reply for its code.
    const status = responseCode >= 200 && responseCode < 600 ? `it answered ${responseCode}; ` : '';
    const isOwn = error instanceof DeniedAddress || message === tooLate;
    const cause = isOwn ? message : (safeMessageOf(error) ?? status + (FIXES.get(code) ?? SEE_THE_REPLY));
    const start = 'sending to the mail server failed';
    const failure = new SafeError(`${start}: ${cause}`, `${start}: ${message}`);
    throw responseCode >= 500 ? failure : new Setback(failure);
  } finally {
    socket.destroy();
  }
}

/** Gives the recipients that the server refused while it took others. */
async function converse(socket: Socket, settings: Settings, mail: object, tools: Tools): Promise<unknown[]> {
  const { host, port, username: user, password: pass = '' } = settings;
  for (const secret of [pass, Buffer.from(`\0${user}\0${pass}`).toString('base64')]) tools.conceal(secret);
  const { createTransport } = await import('nodemailer');
  if (socket.destroyed) return [];
  if (isIP(host) && !tools.permits(host)) throw new DeniedAddress(host);
  await once(socket.connect({ host, port, lookup: guardedLookup(tools.permits) }), 'connect');
  const transport = createTransport({
    host,
    port,
    getSocket: (_options, done) => done(null, { connection: socket }),
    secure: port === IMPLICIT_TLS_PORT,
    // A password crosses no network in the clear.
    requireTLS: Boolean(user) && !LOCAL.includes(host),
    tls: settings.insecure_skip_verify ? { rejectUnauthorized: false } : trust(tools.http.env),
    auth: user ? { user, pass } : undefined,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  return (await transport.sendMail(mail)).rejected;
}
