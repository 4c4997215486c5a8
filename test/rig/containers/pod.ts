// Does for one pod of the rig what a kubelet would: its network, its volumes, its token, its container and its probes.
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Rig } from '../rig.ts';
import { type Container, type ContainerSettings, startContainer } from './container.ts';
import { type PodNetwork, type Service, startNetwork } from './network.ts';
import { project } from './projection.ts';
import type { Image } from './workshop.ts';

const ACCOUNT_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';

export class Pod {
  readonly name: string;
  readonly #rig: Rig;
  readonly #object: any;
  #network!: PodNetwork;
  #settings!: ContainerSettings;

  /** It can reach the API server and `services`, and nothing else. Its container is not yet started. */
  static async prepare(rig: Rig, object: any, image: Image, services: Service[] = []): Promise<Pod> {
    const pod = new Pod(rig, object);
    const { spec } = await rig.cluster.request('GET', '/api/v1/namespaces/default/services/kubernetes');
    const apiServer = { host: spec.clusterIP, port: spec.ports[0].port, localPort: rig.controlPlane.port };
    pod.#network = await startNetwork(rig, object, [apiServer, ...services]);
    pod.#settings = {
      image,
      container: object.spec.containers[0],
      hostname: pod.name,
      env: { KUBERNETES_SERVICE_HOST: apiServer.host, KUBERNETES_SERVICE_PORT: String(apiServer.port) },
      volumes: { [ACCOUNT_PATH]: pod.#volume('account'), ...(await pod.#projectConfigMaps()) },
      networkNamespace: pod.#network.namespace,
    };
    pod.projectToken(await pod.requestToken());
    return pod;
  }

  private constructor(rig: Rig, object: any) {
    this.name = object.metadata.name;
    this.#rig = rig;
    this.#object = object;
  }

  /** `changes` replace those fields of the container's spec. */
  start(changes: object = {}): Container {
    const container = { ...this.#settings.container, ...changes };
    return startContainer(this.#rig.sandbox, { ...this.#settings, container });
  }

  /** A token of its service account, which is valid for as long as `boundTo` exists. */
  async requestToken(boundTo = { ...this.#object, kind: 'Pod' }): Promise<string> {
    const { metadata, spec } = this.#object;
    const boundObjectRef = {
      apiVersion: 'v1',
      kind: boundTo.kind,
      name: boundTo.metadata.name,
      uid: boundTo.metadata.uid,
    };
    const path = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${spec.serviceAccountName}/token`;
    return (await this.#rig.cluster.request('POST', path, { spec: { boundObjectRef } })).status.token;
  }

  projectToken(token: string): void {
    const authority = readFileSync(this.#rig.controlPlane.serving.cert, 'utf8');
    project(this.#volume('account'), { token, 'ca.crt': authority, namespace: this.#object.metadata.namespace });
  }

  /** Sends a request to the container's port of this name. */
  send(portName: string, ...request: [options: Parameters<PodNetwork['send']>[1], body?: string]) {
    const { containerPort } = this.#settings.container.ports.find(({ name }) => name === portName);
    return this.#network.send(containerPort, ...request);
  }

  /** Whether the probe succeeds, within its own time limit. */
  async passes(probe: 'livenessProbe' | 'readinessProbe'): Promise<boolean> {
    const { httpGet, timeoutSeconds } = this.#settings.container[probe];
    try {
      const response = await this.send(httpGet.port, {
        path: httpGet.path,
        signal: AbortSignal.timeout(timeoutSeconds * 1000),
      });
      await text(response);
      return (response.statusCode as number) < 400;
    } catch {
      return false;
    }
  }

  async #projectConfigMaps(): Promise<Record<string, string>> {
    const { metadata, spec } = this.#object;
    const volumes: Record<string, string> = {};
    for (const { name, mountPath } of spec.containers[0].volumeMounts ?? []) {
      const { configMap } = spec.volumes.find((volume) => volume.name === name);
      const path = `/api/v1/namespaces/${metadata.namespace}/configmaps/${configMap.name}`;
      project(this.#volume(name), (await this.#rig.cluster.request('GET', path)).data);
      volumes[mountPath] = this.#volume(name);
    }
    return volumes;
  }

  #volume(name: string): string {
    return this.#rig.sandbox.path(`pods/${this.name}/${name}`);
  }
}
