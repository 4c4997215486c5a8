// The chart and the install files, made to name the released image.
import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { run } from './programs.ts';
import type { Release } from './release.ts';

export const INSTALLATIONS_WITH_PODS = ['cluster', 'namespaced'];
const INSTALLATIONS = [...INSTALLATIONS_WITH_PODS, 'grant', 'policies'];

/** How the files under deploy/ name the image. It captures the tag. */
export const IMAGE_LINE = /image: "serin:(.*)"/;

export function writeInstallFiles({ source, files }: Release, image: string): void {
  for (const name of INSTALLATIONS) {
    const text = readFileSync(join(source, 'deploy', name, 'install.yaml'), 'utf8');
    writeFileSync(join(files, `install-${name}.yaml`), text.replace(new RegExp(IMAGE_LINE, 'g'), `image: "${image}"`));
  }
  copyFileSync(join(source, 'deploy/chart/files/crds.yaml'), join(files, 'crds.yaml'));
}

/** Its values name no digest. One would override the repository's image or the tag that a user then sets. */
export function packageChart({ version, repository, source, scratch, files }: Release): void {
  const chart = join(source, 'deploy/chart');
  const values = parseDocument(readFileSync(join(chart, 'values.yaml'), 'utf8'));
  values.setIn(['image', 'repository'], repository);
  writeFileSync(join(chart, 'values.yaml'), values.toString({ lineWidth: 0 }));

  run('helm', ['package', chart, `--destination=${scratch}`]);
  // Helm and npm give their archives the same name.
  renameSync(join(scratch, `serin-${version}.tgz`), join(files, `serin-chart-${version}.tgz`));
}
