import type { RunSpec } from '../api/analysis.ts';
import { quoted } from '../api/checks/problems.ts';
import { SECRET } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Cluster } from '../cluster/port.ts';
import { literalValues, type Values } from '../core/analysis/arguments.ts';

type Data = Record<string, string>;
type Place = 'run' | 'controller';

/** The Secrets of one call to a provider. Each is read with one request, and none outlives the call. */
export class Secrets {
  /** What must not be stored or logged. */
  readonly concealed = new Set<string>();
  readonly #cluster: Cluster;
  readonly #namespaces: Record<Place, string>;
  readonly #read = new Map<string, Promise<Data | undefined>>();

  constructor(cluster: Cluster, namespaces: Record<Place, string>) {
    this.#cluster = cluster;
    this.#namespaces = namespaces;
  }

  /** All of a Secret, for a provider, which may know that some keys hold no credential. */
  async whole(name: string, from: Place, plain: readonly string[] = []): Promise<Data | undefined> {
    const data = await this.#get(name, from);
    for (const [key, value] of Object.entries(data ?? {})) if (!plain.includes(key)) this.concealed.add(value);
    return data;
  }

  /** The literal arguments, and the secret ones among those that are used. */
  async values(args: RunSpec['args'] = [], used: readonly string[]): Promise<Values> {
    const values = new Map(literalValues(args));
    for (const { name, valueFrom } of args) {
      if (!valueFrom?.secretKeyRef || !used.includes(name)) continue;
      const { name: secret, key } = valueFrom.secretKeyRef;
      const data = await this.#get(secret, 'run');
      const value = data && Object.hasOwn(data, key) ? data[key] : undefined;
      if (value === undefined) {
        const lack = data ? `has no key ${quoted(key)}` : `does not exist in namespace ${quoted(this.#namespaces.run)}`;
        throw new Error(`the argument ${quoted(name)} needs Secret ${quoted(secret)}, which ${lack}`);
      }
      this.concealed.add(value);
      values.set(name, value);
    }
    return values;
  }

  #get(name: string, from: Place): Promise<Data | undefined> {
    const namespace = this.#namespaces[from];
    const key = `${namespace}/${name}`;
    const data = this.#read.get(key) ?? this.#cluster.get({ kind: SECRET, namespace, name }).then(decoded);
    this.#read.set(key, data);
    return data;
  }
}

function decoded(secret: (KubeObject & { data?: Data }) | undefined): Data | undefined {
  if (!secret) return undefined;
  const entries = Object.entries(secret.data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}
