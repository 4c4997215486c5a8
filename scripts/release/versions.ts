import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { IMAGE_LINE, INSTALLATIONS_WITH_PODS } from './manifests.ts';

/** Semantic versioning without its `+build`, which an image's tag cannot hold. */
const VERSION = /^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/;

/** The version of package.json, once every other file that states one, and the Git tag if there is one, agree with it. */
export function agreedVersion(source: string, tag?: string): string {
  const read = (path: string): string => readFileSync(join(source, path), 'utf8');
  const { version }: { version: string } = JSON.parse(read('package.json'));
  if (!VERSION.test(version))
    throw new Error(`The version in package.json is ${version}. Use one like 1.2.3 or 1.2.3-rc.1.`);

  const lock = JSON.parse(read('package-lock.json'));
  const chart = parse(read('deploy/chart/Chart.yaml'));
  const installFiles = INSTALLATIONS_WITH_PODS.map((name) => `deploy/${name}/install.yaml`);
  const stated: [place: string, version: unknown][] = [
    ['version in package-lock.json', lock.version],
    ["the root package's version in package-lock.json", lock.packages[''].version],
    ['version in deploy/chart/Chart.yaml', chart.version],
    ['appVersion in deploy/chart/Chart.yaml', chart.appVersion],
    ...installFiles.map((path): [string, unknown] => [`the image's tag in ${path}`, IMAGE_LINE.exec(read(path))?.[1]]),
  ];
  const faults = stated
    .filter(([, each]) => each !== version)
    .map(([place, each]) => `${place} is ${each ?? 'missing'}`);
  if (tag !== undefined && tag !== `v${version}`) faults.push(`the Git tag is ${tag}, and not v${version}`);
  if (faults.length === 0) return version;
  const advice = 'docs/contributing/releasing.md says how to set a version.';
  throw new Error([`The version in package.json is ${version}, but`, ...faults].join('\n  ').concat(`\n${advice}`));
}
