import { stringify } from 'yaml';
import { crds } from '../api/crds.ts';

export function printCrds(): void {
  // kubectl reads YAML 1.1, in which more words need quotes.
  const documents = crds().map((crd) => stringify(crd, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }));
  process.stdout.write(documents.join('---\n'));
}
