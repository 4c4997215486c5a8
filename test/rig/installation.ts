// The controller of every test has the rights that deploy/ gives it, and no others.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import type { Api } from './api.ts';
import { waitFor } from './wait.ts';

/** The namespace of the controller, its account and its Lease. */
export const HOME = 'argo-rollouts';
export const ACCOUNT = `system:serviceaccount:${HOME}:serin`;
export const DEPLOYMENT_CONTROLLER = 'system:serviceaccount:kube-system:deployment-controller';

export function deployed(path: string): string {
  return fileURLToPath(new URL(`../../deploy/${path}`, import.meta.url));
}

export function documentsIn(text: string): string[] {
  return text.split(/^---\n/m).flatMap((document) => (document.trim() ? [`${document.trim()}\n`] : []));
}

function objectsIn(file: string, kinds: RegExp): any[] {
  return documentsIn(readFileSync(file, 'utf8')).flatMap((text) => (kinds.test(text) ? [parse(text)] : []));
}

/** Applies the account, roles, admission policies and bindings of the cluster-wide installation. */
export async function grantRights(cluster: Api, file = deployed('cluster/install.yaml')): Promise<void> {
  const rights = objectsIn(file, /^kind: (ServiceAccount|((Cluster)?Role|ValidatingAdmissionPolicy)(Binding)?)$/m);
  await Promise.all(rights.map((object) => cluster.apply(object.metadata.namespace ?? '', object)));
}

/** Applies an installation's CRDs and rights, over those of any other. */
export async function install(cluster: Api, file: string): Promise<void> {
  await grantRights(cluster, file);
  for (const crd of objectsIn(file, /^kind: CustomResourceDefinition$/m)) {
    const { group, names, versions } = crd.spec;
    await cluster.apply('', crd);
    const kind = { ...names, apiVersion: `${group}/${versions[0].name}` };
    await waitFor(`${crd.metadata.name} to be served`, () => cluster.list(kind));
  }
}
