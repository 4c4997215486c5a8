import type { Kind } from '../../src/api/kinds.ts';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { collectionPath, objectPath } from '../../src/cluster/kube/paths.ts';
import type { Request, Transport } from '../../src/cluster/kube/transport.ts';
import { pluralOf } from './router-crds.ts';
import { waitFor } from './wait.ts';

export const POD = kindOf({ apiVersion: 'v1', kind: 'Pod' });

export function kindOf({ apiVersion, kind }: { apiVersion: string; kind: string }): Kind {
  return { apiVersion, kind, plural: pluralOf(kind) };
}

/** The Cluster port, and what else a test needs of the API server. */
export class Api extends KubeCluster {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    super(transport, 'test');
    this.#transport = transport;
  }

  /** Any request that answers in JSON. A PATCH is a merge patch unless `contentType` says otherwise. */
  request(method: Request['method'], path: string, body?: unknown, contentType?: string): Promise<any> {
    contentType ??= method === 'PATCH' ? 'application/merge-patch+json' : undefined;
    return this.#transport.json({ operation: `${method} ${path}`, method, path, body, contentType });
  }

  /** Creates or updates each in turn, by a forced server-side apply. The namespace of a cluster-wide kind is ''. */
  async apply(namespace: string, ...objects: any[]): Promise<void> {
    for (const object of objects) {
      const path = objectPath({ kind: kindOf(object), namespace, name: object.metadata.name });
      const body = { ...object, metadata: { ...object.metadata, namespace: namespace || undefined } };
      await this.request('PATCH', `${path}?fieldManager=test&force=true`, body, 'application/apply-patch+yaml');
    }
  }

  /** Resolves once every kind is served. */
  async installCrds(crds: any[]): Promise<void> {
    await Promise.all(
      crds.map(async (crd) => {
        await this.request('POST', collectionPath(kindOf(crd)), crd);
        const { group, names, versions } = crd.spec;
        const apiVersion = `${group}/${versions.find((version: any) => version.served).name}`;
        await waitFor(`${crd.metadata.name} to be served`, () => this.list({ ...names, apiVersion }));
      }),
    );
  }
}
