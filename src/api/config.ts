// Which ConfigMaps and Secrets `spec.config` makes part of a revision.

import { type ConfigKind, type ConfigSettings, configKind } from './schema/config.ts';

export const DEFAULT_CONFIG_SETTLE_SECONDS = 10;

/** A ConfigMap or Secret in the Rollout's namespace. */
export interface ConfigName {
  kind: ConfigKind;
  name: string;
}

/** `ConfigMap/app`. Equal for equal names, so it can key a map. */
export function configKey({ kind, name }: ConfigName): string {
  return `${kind}/${name}`;
}

/** The entry for the same object. */
export function entryFor<T extends ConfigName>(entries: readonly T[], { kind, name }: ConfigName): T | undefined {
  return entries.find((each) => each.kind === kind && each.name === name);
}

export function describeConfig({ kind, name }: ConfigName): string {
  return `${kind} ${JSON.stringify(name)}`;
}

export function isSnapshotted(settings: ConfigSettings | undefined, object: ConfigName): boolean {
  return (entryFor(settings?.overrides ?? [], object)?.mode ?? modeOf(settings, object.kind)) === 'Snapshot';
}

/** The kinds of which some object may be snapshotted. */
export function snapshottedKinds(settings: ConfigSettings | undefined): ConfigKind[] {
  return configKind.options.filter(
    (kind) =>
      modeOf(settings, kind) === 'Snapshot' ||
      settings?.overrides?.some((each) => each.kind === kind && each.mode === 'Snapshot'),
  );
}

function modeOf(settings: ConfigSettings | undefined, kind: ConfigKind): ConfigSettings['secrets'] {
  return kind === 'Secret' ? settings?.secrets : settings?.configMaps;
}
