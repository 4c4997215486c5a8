import { CONFIG_MAP } from '../../api/kinds.ts';
import type { LabelSelector, ObjectMeta } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { intercept } from '../../cluster/intercept.ts';
import { hasStatus } from '../../cluster/port.ts';
import { versionOf } from '../../cluster/resource-version.ts';
import { CONFIG_MAP_NAME, type ConfigMap } from '../../notifications/config.ts';
import { subscribingAnnotations } from '../../notifications/subscriptions.ts';
import type { Notice } from '../../notifications/triggers.ts';
import type { Variables } from '../../notifications/variables.ts';
import type { Dependencies } from '../../runtime/dependencies.ts';
import { inform } from '../../runtime/informer.ts';
import { messageOf } from '../../runtime/log.ts';
import { holding } from '../../runtime/scheduler/waiting.ts';
import { Store } from '../../runtime/store.ts';
import type { Callee, Caller } from '../../runtime/threads/calls.ts';
import { type ConfigVersion, DATA_NEEDED, type Examination, type Failure, type Notifying } from './work.ts';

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

/**
 * The notification ConfigMaps, and the calls that use them. They are watched by name, so that no other is ever sent to the
 * controller, and none is parsed on this thread.
 */
export class Configs {
  readonly #dependencies: Dependencies;
  readonly #places: Places;
  readonly #callee: Callee<Notifying>;
  readonly #stores = new Map<string, Store>();
  /** The namespaces whose ConfigMap has yet to be listed, with the last error. */
  readonly #unlisted = new Map<string, unknown>();
  readonly #informers: Promise<void>[];
  readonly #reading = new WeakMap<ConfigMap, Promise<void>>();
  /** Those of a ConfigMap's default subscriptions, once it has been read. */
  readonly #selectors = new WeakMap<ConfigMap, LabelSelector[]>();

  /** `changed` is given the namespace whose Rollouts are affected, or nothing for all. */
  constructor(
    dependencies: Dependencies,
    places: Places,
    callee: Callee<Notifying>,
    changed: (namespace?: string) => void,
  ) {
    this.#dependencies = dependencies;
    this.#places = places;
    this.#callee = callee;
    const others = places.selfService ? (places.namespaces ?? [EVERYWHERE]) : [];
    this.#informers = [...new Set([places.namespace, ...others])].map((namespace) => this.#watch(namespace, changed));
  }

  /**
   * Until then, it is not known whether anybody is to be told, and what is pending is kept. A ConfigMap that may not be read
   * does not hold up one that has been.
   */
  areListed(namespace: string): boolean {
    return (
      !this.#isListing(namespace) && (this.#unlistedFor(namespace).length === 0 || this.#for(namespace).length > 0)
    );
  }

  /** False only if the Rollout is known to have no subscription. It parses nothing. */
  mayServe(metadata: ObjectMeta): boolean {
    const { namespace = '', labels } = metadata;
    if (this.#isListing(namespace)) return true;
    return this.#for(namespace).some(
      (each) =>
        subscribingAnnotations(metadata).length > 0 ||
        (each.data?.subscriptions !== undefined &&
          (this.#selectors.get(each)?.some((selector) => matches(selector, labels)) ?? true)),
    );
  }

  /** Changes whenever a ConfigMap that serves this namespace does. */
  versionFor(namespace: string): string {
    return this.#for(namespace).map(identityOf).join();
  }

  /** Has each version read once, which logs its problems and makes `mayServe` exact. */
  async read(namespace: string): Promise<void> {
    for (const each of this.#for(namespace)) {
      const reading = this.#reading.get(each) ?? this.#read(each);
      this.#reading.set(each, reading);
      await reading.catch((error) => {
        this.#reading.delete(each);
        throw error;
      });
    }
  }

  examine(variables: Variables): Promise<Examination> {
    const { namespace = '' } = variables.rollout.metadata;
    const now = this.#dependencies.runtime.clock.now();
    return this.#call(namespace, this.#for(namespace), (configs, caller) =>
      this.#callee.call('examine', { configs, variables, now }, caller),
    );
  }

  /** One attempt, by the ConfigMap as it is now. */
  async send(notice: Notice, variables: Variables): Promise<Failure | undefined> {
    const { namespace = '' } = variables.rollout.metadata;
    const serving = this.#for(namespace).filter((each) => this.#isSelfService(each) === Boolean(notice.selfService));
    if (serving.length === 0) return { message: `the ConfigMap ${CONFIG_MAP_NAME} is gone`, retry: { afterMs: 0 } };
    return this.#call(namespace, serving, (configs, caller) =>
      this.#callee.call('send', { configs, variables, notice }, caller),
    );
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#informers);
  }

  /** Those that serve a Rollout in this namespace: the controller's, and that namespace's own. */
  #for(namespace: string): ConfigMap[] {
    const own = this.#places.selfService && namespace !== this.#places.namespace ? [namespace] : [];
    return [this.#places.namespace, ...own].flatMap(
      (each) => (this.#stores.get(each) ?? this.#stores.get(EVERYWHERE))?.get(each, CONFIG_MAP_NAME) ?? [],
    );
  }

  /** A refusal does not count, since it may last for good, and nothing must pile up in every Rollout meanwhile. */
  #isListing(namespace: string): boolean {
    return this.#unlistedFor(namespace).some((each) => !hasStatus(this.#unlisted.get(each), 403));
  }

  #unlistedFor(namespace: string): string[] {
    return [this.#places.namespace, namespace, EVERYWHERE].filter((each) => this.#unlisted.has(each));
  }

  #isSelfService({ metadata }: ConfigMap): boolean {
    return metadata.namespace !== this.#places.namespace;
  }

  async #read(configMap: ConfigMap): Promise<void> {
    const { namespace = '' } = configMap.metadata;
    const { selectors, problems } = await this.#call(namespace, [configMap], (configs, caller) =>
      this.#callee.call('summarise', { configs }, caller),
    );
    this.#selectors.set(configMap, selectors);
    for (const problem of problems)
      this.#dependencies.runtime.log.warn({ namespace, problem }, 'a key of the notification ConfigMap is ignored');
  }

  async #call<T>(
    namespace: string,
    configMaps: ConfigMap[],
    call: (configs: ConfigVersion[], caller: Caller) => Promise<T>,
  ): Promise<T> {
    const { runtime, scheduler, clusterFor } = this.#dependencies;
    const { signal } = runtime;
    // Few Secrets are read at a time, so that a backlog leaves updates their part of the request budget.
    const seat = scheduler.seat('notification_workers', namespace);
    const cluster = intercept(clusterFor(namespace), (_call, send) => holding(seat, signal, send));
    const caller = { namespace, cluster, signal };
    const versions = (withData: boolean): ConfigVersion[] =>
      configMaps.map((each) => ({
        namespace: each.metadata.namespace ?? '',
        isSelfService: this.#isSelfService(each),
        version: identityOf(each),
        data: withData ? (each.data ?? {}) : undefined,
      }));
    try {
      return await call(versions(false), caller);
    } catch (error) {
      if (messageOf(error) !== DATA_NEEDED) throw error;
      return call(versions(true), caller);
    }
  }

  #watch(namespace: string, changed: (namespace?: string) => void): Promise<void> {
    const { runtime } = this.#dependencies;
    const store = new Store(({ metadata: { namespace: home } }) =>
      changed(home === this.#places.namespace ? undefined : home),
    );
    this.#stores.set(namespace, store);
    this.#unlisted.set(namespace, undefined);
    const onListed = (error: unknown): void => {
      if (!this.#unlisted.has(namespace)) return;
      const fields = { namespace, configMap: CONFIG_MAP_NAME, error: messageOf(error) };
      if (error && !this.#unlisted.get(namespace))
        runtime.log.warn(fields, 'cannot read the notification ConfigMap; grant list and watch on it');
      if (error) this.#unlisted.set(namespace, error);
      else this.#unlisted.delete(namespace);
      changed();
    };
    const scope = { namespace: namespace || undefined, name: CONFIG_MAP_NAME };
    return inform(runtime, { kind: CONFIG_MAP, scope, store, onListed });
  }
}

function identityOf(configMap: ConfigMap): string {
  return `${configMap.metadata.uid}@${versionOf(configMap)}`;
}
