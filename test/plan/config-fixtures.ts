import { rollout, weights } from './fixtures.ts';

export const BOTH = { configMaps: 'Snapshot', secrets: 'Snapshot' };
export const STEPS = [...weights(20), { pause: { duration: '10m' } }, ...weights(60), { pause: {} }];

export const configMap = (data, name = 'settings') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data,
});

export const secret = (content, name = 'db') => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, ...content });

/** A Rollout whose pods mount the ConfigMaps, and take their environment from the Secret `db`. */
export function configured(config: object = BOTH, volumes: object = { files: 'settings' }, steps: object[] = STEPS) {
  const written: any = rollout({ steps }, { config });
  const { spec } = written.spec.template;
  spec.containers[0].envFrom = [{ secretRef: { name: 'db' } }];
  spec.volumes = Object.entries(volumes).map(([volume, name]) => ({ name: volume, configMap: { name } }));
  return written;
}
