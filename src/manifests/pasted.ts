// What comes along when YAML is copied from a page, a chat or a terminal. A parser stumbles over it, and blames something else.
import { describeOddSpace, ODD_SPACE } from '../api/checks/odd-spaces.ts';
import { type Section, YamlFault } from './source.ts';

/** Its message repeats nothing of the file, so it may be shown for a Secret too. */
export class PasteFault extends YamlFault {
  constructor(offset: number, message: string) {
    super('invalid-yaml', offset, message);
  }
}

/** Each pattern ends with the stray text as its only group. */
type Sign = [RegExp, (stray: string) => string];

/** No text within a manifest starts at the margin, so these are the cause wherever they are. */
const AT_MARGIN: Sign[] = [
  [/^(```|~~~)/m, () => 'this is a Markdown code fence, which is not YAML; remove it, and any text outside the fences'],
  [/^(<{7}|>{7})(?= |$)/m, () => 'this is the marker of a merge conflict; resolve the conflict'],
  [/^([$❯] |PS [A-Z]:\\)/m, () => 'this line is a shell prompt, which is not YAML; remove it'],
];

const oddSpace = (stray: string): string => `this is ${describeOddSpace(stray)}`;

/** A script or a text in a ConfigMap may rightly hold these, so they count only near the place where the parser stumbled. */
const NEARBY: Sign[] = [
  [new RegExp(`^ *(?:-|(?:- +)?[\\w./-]+:?)?(${ODD_SPACE})`, 'm'), oddSpace],
  [/^ *([–—•])(?=\s)/m, () => 'this is a typographic dash or a bullet; start an entry of a list with "- "'],
  [/^ *(?:- +)?[a-z]\w*(:)(?=[\w"'[{])(?!.*: )/im, () => 'this colon has no space after it; write "name: value"'],
  [/[:,[{] *([“‘„])/, () => 'this is a typographic quote, which YAML does not take for one; type a straight quote'],
];

/** The likely cause, if a section cannot be read and the parser points at this range of the file. */
export function pasteFault(section: Section, [from, to]: readonly [number, number]): PasteFault | undefined {
  const { text, offset } = section;
  const lineStart = text.slice(0, from - offset).lastIndexOf('\n');
  const start = text.slice(0, Math.max(lineStart, 0)).lastIndexOf('\n') + 1;
  const lineEnd = text.indexOf('\n', to - offset);
  const near = { text: text.slice(start, lineEnd < 0 ? undefined : lineEnd), offset: offset + start };
  return firstOf(AT_MARGIN, section) ?? firstOf(NEARBY, near);
}

/** With an odd space after every colon, a manifest is valid YAML: one long text, which would be passed over. */
export function flattenedManifest(section: Section): PasteFault | undefined {
  return firstOf([[new RegExp(`^(?:apiVersion|kind):(${ODD_SPACE})`, 'm'), oddSpace]], section);
}

const ODD_KEY = new RegExp(`^${ODD_SPACE}|${ODD_SPACE}$`);

/** An unquoted key that was indented with odd spaces is valid YAML too, but it is another key, and in another mapping. */
export function oddKey(key: string, offset: number): PasteFault | undefined {
  const found = ODD_KEY.exec(key);
  return found ? new PasteFault(offset + found.index, oddSpace(found[0])) : undefined;
}

function firstOf(signs: Sign[], { text, offset }: Section): PasteFault | undefined {
  for (const [pattern, describe] of signs) {
    const found = pattern.exec(text);
    if (!found) continue;
    const [whole, stray = ''] = found;
    return new PasteFault(offset + found.index + whole.length - stray.length, describe(stray));
  }
  return undefined;
}
