import { CONFIG_MAP } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import { CONFIG_MAP_NAME, type ConfigMap, LARGEST, readConfig } from '../../notifications/config.ts';
import type { Source } from '../../notifications/triggers.ts';
import { inform } from '../../runtime/informer.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Store } from '../../runtime/store.ts';
import type { Pacer } from './pacer.ts';

export interface Places {
  /** The controller's own. */
  namespace: string;
  /** Those that it runs. Default: all. */
  namespaces?: readonly string[] | undefined;
  /** Whether they may have configs of their own. */
  selfService?: boolean | undefined;
}

/** Stands for every namespace. */
const EVERYWHERE = '';

/** The notification ConfigMaps. They are watched by name, so that no other is ever sent to the controller. */
export class Configs {
  readonly #runtime: Runtime;
  readonly #places: Places;
  readonly #pacer: Pacer;
  readonly #stores = new Map<string, Store>();
  readonly #unlisted = new Set<string>();
  readonly #informers: Promise<void>[];
  readonly #read = memoise((object: KubeObject) => this.#sourceOf(object));

  /** `changed` is given the namespace whose Rollouts are affected, or nothing for all. */
  constructor(runtime: Runtime, places: Places, pacer: Pacer, changed: (namespace?: string) => void) {
    this.#runtime = runtime;
    this.#places = places;
    this.#pacer = pacer;
    const others = places.selfService ? (places.namespaces ?? [EVERYWHERE]) : [];
    this.#informers = [...new Set([places.namespace, ...others])].map((namespace) => this.#watch(namespace, changed));
  }

  /** Until then, it is not known whether anybody is to be told. */
  get areListed(): boolean {
    return this.#unlisted.size === 0;
  }

  /** Those that serve a Rollout in this namespace: the controller's, and that namespace's own. */
  for(namespace: string): Source[] {
    return this.#pacer.timed(namespace, () => this.#objectsFor(namespace).map(this.#read));
  }

  /** Whether there are any. It reads none. */
  serve(namespace = ''): boolean {
    return this.#objectsFor(namespace).length > 0;
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#informers);
  }

  #objectsFor(namespace: string): KubeObject[] {
    const own = this.#places.selfService && namespace !== this.#places.namespace ? [namespace] : [];
    return [this.#places.namespace, ...own].flatMap(
      (each) => (this.#stores.get(each) ?? this.#stores.get(EVERYWHERE))?.get(each, CONFIG_MAP_NAME) ?? [],
    );
  }

  #watch(namespace: string, changed: (namespace?: string) => void): Promise<void> {
    const store = new Store(({ metadata: { namespace: home = '' } }) => {
      // Reading it now puts its problems in the log before anybody misses a notification.
      if (this.#pacer.restMs(home) === 0) this.for(home);
      changed(home === this.#places.namespace ? undefined : home);
    });
    this.#stores.set(namespace, store);
    this.#unlisted.add(namespace);
    const onListed = (error: unknown): void => {
      if (!this.#unlisted.delete(namespace)) return;
      const fields = { namespace, configMap: CONFIG_MAP_NAME, error: messageOf(error) };
      if (error) this.#runtime.log.warn(fields, 'cannot read the notification ConfigMap; grant list and watch on it');
      changed();
    };
    const scope = { namespace: namespace || undefined, name: CONFIG_MAP_NAME };
    return inform(this.#runtime, { kind: CONFIG_MAP, scope, store, onListed });
  }

  #sourceOf({ metadata: { namespace = '' }, data }: ConfigMap): Source {
    const isSelfService = namespace !== this.#places.namespace;
    const config = readConfig(data, isSelfService ? LARGEST.selfService : LARGEST.controller);
    for (const problem of config.problems.values())
      this.#runtime.log.warn({ namespace, problem }, 'a key of the notification ConfigMap is ignored');
    return { config, namespace, isSelfService };
  }
}
