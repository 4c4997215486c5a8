// The ConfigMap, the Secret and the Rollout, each from a file or from the cluster.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { kindBefore } from '../../api/kind-names.ts';
import { ANALYSIS_RUN, CONFIG_MAP, describeRef, type Kind, ROLLOUT, SECRET } from '../../api/kinds.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { systemClock } from '../../cluster/clock.ts';
import type { Connection } from '../../cluster/kube/connect.ts';
import { variablesOf } from '../../controllers/notifications/variables.ts';
import { readManifests } from '../../manifests/read.ts';
import { CONFIG_MAP_NAME, type Config, readConfig, SECRET_NAME } from '../../notifications/config.ts';
import type { SecretData } from '../../notifications/courier.ts';
import { shaped, within } from '../../notifications/schema/shapes.ts';
import type { Variables } from '../../notifications/variables.ts';
import { rolloutNamed } from '../../operate/target.ts';
import { workloadRef } from '../../workloads/referenced.ts';
import type { ConnectionFlags } from '../flags/connection.ts';

export interface InputFlags extends ConnectionFlags {
  configMap?: string;
  secret?: string;
  configNamespace?: string;
}

const values = z.record(z.string(), z.string()).nullish();
const withData = z.object({ data: values, stringData: values });

export async function withInputs(flags: InputFlags, work: (inputs: Inputs) => Promise<void>): Promise<void> {
  const inputs = new Inputs(flags);
  try {
    await work(inputs);
  } finally {
    await inputs.close();
  }
}

/** `deploy/web` could be a folder too, and is one if it exists. */
function isPath(argument: string): boolean {
  if (/\.(ya?ml|json)$|^-$/.test(argument)) return true;
  return argument.includes('/') && (!kindBefore(argument) || existsSync(argument));
}

/** Connects only when something is asked for that no file gives. */
export class Inputs {
  readonly #flags: InputFlags;
  readonly #files = new Map<string, KubeObject[]>();
  #connection: Connection | undefined;

  constructor(flags: InputFlags) {
    this.#flags = flags;
  }

  async config(): Promise<Config> {
    const { configMap: file, configNamespace } = this.#flags;
    const object = await (file
      ? this.#inFile(file, CONFIG_MAP, CONFIG_MAP_NAME)
      : this.#get(CONFIG_MAP, CONFIG_MAP_NAME, configNamespace));
    return readConfig(within(file ?? CONFIG_MAP_NAME, () => shaped(withData, object)).data ?? {});
  }

  /** Without `--secret`, the cluster's is read only if `isNeeded`. */
  async secrets(isNeeded: boolean): Promise<SecretData> {
    const { secret: file, configNamespace } = this.#flags;
    if (file === ':empty' || !(file || isNeeded)) return {};
    const object = await (file
      ? this.#inFile(file, SECRET, SECRET_NAME)
      : this.#get(SECRET, SECRET_NAME, configNamespace));
    const { data, stringData } = within(file ?? SECRET_NAME, () => shaped(withData, object));
    const decoded = Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
    return { ...Object.fromEntries(decoded), ...stringData };
  }

  async variables(nameOrFile: string): Promise<Variables> {
    if (isPath(nameOrFile)) {
      const rollout = await this.#inFile(nameOrFile, ROLLOUT);
      const beside = await this.#read(nameOrFile);
      const ref = rollout.spec ? workloadRef(rollout as Rollout) : undefined;
      const workload = beside.find(({ kind, metadata }) => kind === ref?.kind.kind && metadata.name === ref.name);
      const runs = beside.filter(({ kind }) => kind === ANALYSIS_RUN.kind);
      return variablesOf(rollout, { runs, workload }, null);
    }
    const cluster = await this.#cluster();
    const { name } = await rolloutNamed(cluster, systemClock, cluster.namespace, nameOrFile);
    const rollout = await this.#get(ROLLOUT, name);
    const ref = workloadRef(rollout as Rollout);
    const { items } = await cluster.list(ANALYSIS_RUN, { namespace: cluster.namespace });
    const runs = items.filter((run) => controllerOf(run)?.uid === rollout.metadata.uid);
    return variablesOf(rollout, { runs, workload: ref && (await cluster.get(ref)) }, null);
  }

  async close(): Promise<void> {
    await this.#connection?.close();
  }

  async #cluster(): Promise<Connection> {
    this.#connection ??= await (await import('../../cluster/kube/connect.ts')).connect(this.#flags);
    return this.#connection;
  }

  async #get(kind: Kind, name: string, namespace?: string): Promise<KubeObject> {
    const cluster = await this.#cluster();
    const ref = { kind, name, namespace: namespace ?? cluster.namespace };
    const object = await cluster.get(ref);
    if (object) return object;
    const flag = kind === ROLLOUT ? '--namespace' : '--config-namespace';
    throw new Error(
      `${describeRef(ref)} does not exist in namespace "${ref.namespace}"; check ${flag}, or give a file`,
    );
  }

  /** Standard input can be read only once, and may hold all three. */
  async #read(file: string): Promise<KubeObject[]> {
    const objects =
      this.#files.get(file) ??
      (await readManifests([file])).map(({ object }) => ({ ...object, metadata: object.metadata ?? {} }) as KubeObject);
    this.#files.set(file, objects);
    return objects;
  }

  /** The one of that name or, failing that, the only one of its kind. */
  async #inFile(file: string, { kind }: Kind, name?: string): Promise<KubeObject> {
    const all = (await this.#read(file)).filter((object) => object.kind === kind);
    const named = all.filter(({ metadata }) => name !== undefined && metadata.name === name);
    const [only, ...more] = named.length > 0 ? named : all;
    if (only && more.length === 0) return only;
    throw new Error(`${file} holds ${only ? `more than one ${kind}` : `no ${kind}`}; give a file that holds one`);
  }
}
