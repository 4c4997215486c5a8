// Makes the files under deploy/ that come from the chart and the schemas.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { crdsAsYaml } from '../../src/cli/controller/crds.ts';
import { binary } from '../rig/binaries.ts';
import { deployed, documentsIn, HOME } from '../rig/installation.ts';

const HEADER = '# Made by `npm run manifests`. Edit the chart or the schemas, and not this file.\n';

export async function helm(...args: string[]): Promise<string> {
  return (await promisify(execFile)(await binary('helm'), args)).stdout;
}

/** The chart's documents, with each of `values` as a `--set`. */
export async function render(...values: string[]): Promise<string[]> {
  const flags = values.flatMap((value) => ['--set', value]);
  const text = await helm('template', 'serin', deployed('chart'), '--namespace', HOME, ...flags);
  return documentsIn(text.replaceAll(/^# Source: .*\n/gm, ''));
}

/** The same, parsed and without the CRDs. */
export async function objects(...values: string[]): Promise<any[]> {
  return (await render('crds=false', ...values)).map((text) => parse(text));
}

/** What Helm says against these values. Its error's message would also hold the values themselves. */
export function refusalOf(...values: string[]): Promise<string> {
  return render(...values).then(
    () => 'accepted',
    ({ stderr }) => stderr,
  );
}

/** By their paths under deploy/. */
export async function manifests(): Promise<Record<string, string>> {
  const within = (namespace: string) => render('crds=false', 'aggregateRoles=false', `namespaces={${namespace}}`);
  const [cluster, namespaced, elsewhere] = await Promise.all([render('crds=false'), within(HOME), within('elsewhere')]);
  const place = '  namespace: "elsewhere"\n';
  const grant = elsewhere.filter((text) => text.includes(place)).map((text) => text.replace(place, ''));
  const file = (documents: string[]) => HEADER + documents.join('---\n');
  return {
    'chart/files/crds.yaml': file([crdsAsYaml()]),
    'cluster/install.yaml': file([crdsAsYaml(), ...cluster]),
    'policies/install.yaml': file(cluster.filter((text) => /^kind: ValidatingAdmissionPolicy/m.test(text))),
    'namespaced/install.yaml': file(namespaced),
    'grant/install.yaml': file(grant),
  };
}
