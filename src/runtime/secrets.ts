import type { RunSpec } from '../api/analysis.ts';
import { type Ref, SECRET } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import type { Cluster } from '../cluster/port.ts';
import { literalValues, type Values } from '../core/analysis/arguments.ts';
import { profileLabel } from '../core/analysis/profiles.ts';
import { LARGE_REPLY_BYTES } from '../http/body.ts';
import { type Pace, UNPACED } from '../http/pace.ts';

type Data = Record<string, string>;
type Secret = KubeObject & { data?: Data };
type Place = 'run' | 'controller';

/** The Secrets of one call to a provider. None outlives the call. */
export class Secrets {
  /** What must not be stored or logged. */
  readonly concealed = new Set<string>();
  readonly #cluster: Cluster;
  readonly #namespaces: Record<Place, string>;
  readonly #pace: Pace;
  readonly #read = new Map<string, Promise<Secret | undefined>>();

  constructor(cluster: Cluster, namespaces: Record<Place, string>, pace: Pace = UNPACED) {
    this.#pace = pace;
    this.#cluster = cluster;
    this.#namespaces = namespaces;
  }

  /** All of a Secret. The caller may know that some keys hold no credential. */
  async whole(name: string, from: Place, plain: readonly string[] = []): Promise<Data | undefined> {
    const data = decoded(await this.#get(name, from));
    for (const [key, value] of Object.entries(data ?? {})) if (!plain.includes(key)) this.concealed.add(value);
    return data;
  }

  /**
   * All of a Secret that a metric chose. In the controller's namespace it must be a profile for that provider, unless the
   * run is there too and could read it as an argument. The refusal is the same whether or not the Secret exists.
   */
  async forProvider(provider: string, name: string, from: Place, plain?: readonly string[]): Promise<Data | undefined> {
    const { run, controller } = this.#namespaces;
    const label = from === 'run' || run === controller ? undefined : profileLabel(provider, name);
    if (label && (await this.#get(name, from))?.metadata.labels?.[label] !== 'true') {
      const cause = `the controller's namespace has no Secret ${quoted(name)} with the label ${label}=true`;
      throw new Error(
        `${cause}; correct the name, or have the Secret's owner add the label, which lets every namespace use it`,
      );
    }
    return this.whole(name, from, plain);
  }

  /** The literal arguments, and the secret ones among those that are used. */
  async values(args: RunSpec['args'] = [], used: readonly string[]): Promise<Values> {
    const values = new Map(literalValues(args));
    for (const { name, valueFrom } of args) {
      if (!valueFrom?.secretKeyRef || !used.includes(name)) continue;
      const { name: secret, key } = valueFrom.secretKeyRef;
      const data = decoded(await this.#get(secret, 'run'));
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

  #get(name: string, from: Place): Promise<Secret | undefined> {
    const namespace = this.#namespaces[from];
    const key = `${namespace}/${name}`;
    const secret = this.#read.get(key) ?? this.#fetch({ kind: SECRET, namespace, name });
    this.#read.set(key, secret);
    return secret;
  }

  /** A large one is not kept while the call waits for room, since hundreds of calls may be waiting. */
  async #fetch(ref: Ref): Promise<Secret | undefined> {
    const get = (): Promise<Secret | undefined> => this.#cluster.get<Secret>(ref);
    const small = await get().then((secret) =>
      JSON.stringify(secret ?? {}).length > LARGE_REPLY_BYTES ? undefined : { secret },
    );
    if (small) return small.secret;
    await this.#pace.roomForLargeReply();
    return get();
  }
}

function decoded(secret: Secret | undefined): Data | undefined {
  if (!secret) return undefined;
  const entries = Object.entries(secret.data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}
