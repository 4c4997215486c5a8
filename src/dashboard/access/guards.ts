// What every request passes first. None of it depends on who is asking.
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { refusal } from '../protocol/refusal.ts';
import { originFor, type Site } from './site.ts';

/** Room for the longest token that an API server's headers would take. */
export const MOST_BODY_BYTES = 32 * 1024;

const SELF = ["'self'"];
const NONE = ["'none'"];

export function guards(site: Site): MiddlewareHandler[] {
  return [headers, ownNameOnly(site), ownPageOnly(site), bodyLimit({ maxSize: MOST_BODY_BYTES, onError: tooLarge })];
}

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: 'DENY',
  // Under no-referrer, browsers may send "Origin: null" even to the page's own server.
  referrerPolicy: 'same-origin',
  // It binds a whole host, which is for whoever ends TLS to decide.
  strictTransportSecurity: false,
});

/** Defeats DNS rebinding, in which a stranger's name is pointed at this address. */
function ownNameOnly(site: Site): MiddlewareHandler {
  return (c, next) => {
    if (originFor(site, c.req.header('host') ?? '')) return next();
    const name = site.publicUrl?.origin ?? 'localhost';
    throw refusal(403, `The dashboard answers only at ${name}. For another name, start it with --public-url.`);
  };
}

/** Another site may link to the page, but can neither read from the dashboard nor make it act. */
function ownPageOnly(site: Site): MiddlewareHandler {
  return (c, next) => {
    const { host = '', origin, 'sec-fetch-site': from = 'none', 'sec-fetch-dest': into } = c.req.header();
    const reads = ['GET', 'HEAD'].includes(c.req.method);
    // A frame navigates too, and hidden ones could use up a visitor's streams and plans.
    const isOwn = ['same-origin', 'none'].includes(from) || (reads && into === 'document');
    if (!isOwn || (origin !== undefined && origin !== originFor(site, host))) {
      throw refusal(403, 'The dashboard takes no requests from other sites.');
    }
    // No form can send this type, and another site's script would need a preflight, which is never granted.
    if (!reads && !/^application\/json(;|$)/.test(c.req.header('content-type') ?? '')) {
      throw refusal(415, 'Send Content-Type: application/json.');
    }
    return next();
  };
}

function tooLarge(): never {
  throw refusal(413, `A request's body may be ${MOST_BODY_BYTES / 1024} KiB at most.`);
}
