// The settings of Argo Rollouts' Consul plugin, and the two objects that they name.
import { z } from 'zod';
import type { Kind, Ref } from '../../../api/kinds.ts';
import { localRef } from '../../objects.ts';
import { pluginSettings } from '../../plugin-settings.ts';
import type { BackendName, Routing } from '../../router.ts';

const API_VERSION = 'consul.hashicorp.com/v1alpha1';
export const SERVICE_SPLITTER: Kind = { apiVersion: API_VERSION, kind: 'ServiceSplitter', plural: 'servicesplitters' };
export const SERVICE_RESOLVER: Kind = { apiVersion: API_VERSION, kind: 'ServiceResolver', plural: 'serviceresolvers' };

export const PLUGIN = pluginSettings(
  'hashicorp/consul',
  z.object({
    serviceName: z.string(),
    stableSubsetName: z.string(),
    canarySubsetName: z.string(),
    // It names the annotation by which the plugin tells revisions apart. Serin tells them apart by their pods' names.
    serviceMetaAnnotationSuffix: z.string().optional(),
  }),
);

/** Both objects have the name of the Consul service. */
export function refOf(routing: Routing, kind: Kind): Ref {
  return localRef(routing, kind, PLUGIN.of(routing).serviceName);
}

export function subsetsOf(routing: Routing): Record<BackendName, string> {
  const { stableSubsetName, canarySubsetName } = PLUGIN.of(routing);
  return { stable: stableSubsetName, canary: canarySubsetName };
}
