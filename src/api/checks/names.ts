// Kubernetes' rules for names and labels: https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/

import { quoted } from '../words.ts';
import { type Problems, problem } from './problems.ts';

/** The strictest of the rules for names. */
export const SERVICE_NAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_WORD = /^[a-z0-9]([-\w.]{0,61}[a-z0-9])?$/i;
const LABEL_WORD_RULE = 'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

/** The name of a Service or a container. */
export function* checkDnsLabel(name: string): Problems {
  if (DNS_LABEL.test(name)) return;
  yield problem(
    [],
    `is ${quoted(name)}, not a valid name; use up to 63 lower-case letters, digits and "-", with no "-" at either end`,
  );
}

export function isObjectName(name: string): boolean {
  return DNS_SUBDOMAIN.test(name);
}

export function* checkLabel(key: string, values: readonly string[]): Problems {
  const slash = key.indexOf('/');
  if (!LABEL_WORD.test(key.slice(slash + 1)) || (slash >= 0 && !DNS_SUBDOMAIN.test(key.slice(0, slash)))) {
    yield problem([], `has the invalid label key ${quoted(key)}; after any "example.com/", use ${LABEL_WORD_RULE}`);
  }
  for (const value of values) {
    if (value === '' || LABEL_WORD.test(value)) continue;
    yield problem([], `gives the label ${quoted(key)} the invalid value ${quoted(value)}; use ${LABEL_WORD_RULE}`);
  }
}
