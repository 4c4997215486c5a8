// A parser's message may quote the text at which it stumbled, and a password that lacks its quotes is just such a text.

import { PasteFault } from './pasted.ts';
import { type Section, YamlFault } from './source.ts';

/** The document could not be read, so its text must tell. Other objects have `kind: Secret` in references, and no such data. */
const SIGNS = [/\bkind["']?\s*:\s*["']?Secret(?:List)?\b/, /\b(?:data|stringData)["']?\s*:/];

const MESSAGE =
  'this is not valid YAML or JSON, and is not quoted since the document holds a Secret; ' +
  'put quotes around the value, and check the indentation here and on the line above';

/** In a Secret, the fault is put at the start of its line too, since a column could tell the length of a value. */
export function withoutSecrets(fault: YamlFault, { text, offset }: Section): YamlFault {
  if (fault.rule === 'duplicate-key' || !SIGNS.every((sign) => sign.test(text))) return fault;
  const lineStart = offset + text.slice(0, fault.offset - offset).lastIndexOf('\n') + 1;
  const mayQuote = fault.rule === 'invalid-yaml' && !(fault instanceof PasteFault);
  return new YamlFault(fault.rule, lineStart, mayQuote ? MESSAGE : fault.message);
}
