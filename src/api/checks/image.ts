// The grammar of an image's name: https://github.com/distribution/reference/blob/main/reference.go

import { quoted } from '../words.ts';

const LABEL = '[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?';
const HOST = `(?:${LABEL}(?:\\.${LABEL})*|\\[[a-fA-F0-9:]+\\])(?::\\d+)?`;
const COMPONENT = '[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*';
const TAG = '\\w[\\w.-]{0,127}';
const DIGEST = '[A-Za-z][A-Za-z0-9]*(?:[-_+.][A-Za-z][A-Za-z0-9]*)*:[a-fA-F0-9]{32,}';
const REFERENCE = new RegExp(`^(?:${HOST}/)?${COMPONENT}(?:/${COMPONENT})*(?::${TAG})?(?:@${DIGEST})?$`);

/** A host, 255 characters of path, a tag and a digest fit. */
const LONGEST = 1024;

/** Kubernetes stores any text as an image, and only the kubelet refuses it. */
export function whyNotAnImage(text: string): string | undefined {
  if (text.length <= LONGEST && REFERENCE.test(text)) return undefined;
  return `${quoted(text)} is not the name of an image. Write it as in registry.example.com/team/web:1.2, with the path in lower case.`;
}
