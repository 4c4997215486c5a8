import { stringify } from 'yaml';
import { crds } from '../../api/crds.ts';

export function printCrds(): void {
  process.stdout.write(crdsAsYaml());
}

export function crdsAsYaml(): string {
  // kubectl reads YAML 1.1, in which more words need quotes.
  const documents = crds().map((crd) => stringify(crd, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }));
  return documents.join('---\n');
}
