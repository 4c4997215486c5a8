// Argo Rollouts' own controller, on the rig.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Child, Rig } from '../rig/index.ts';
import { HOME } from '../rig/installation.ts';
import { relayTo } from '../rig/relay.ts';
import { ISOLATED } from './isolation.ts';

/** A Go client writes under the name of its file, and Serin has taken the usual one. */
export const PEER_MANAGER = 'argo-peer';

/** As an administrator, and with its Lease where Serin's is. */
export async function startArgo(rig: Rig, program: string): Promise<Child> {
  const { port } = rig.controlPlane;
  const socket = rig.sandbox.path(`${randomUUID().slice(0, 8)}.sock`);
  const relay = relayTo({ host: '127.0.0.1', port }).listen(socket);
  rig.onStop(() => relay.close());
  await once(relay, 'listening');
  const renamed = rig.sandbox.path(PEER_MANAGER);
  if (!existsSync(renamed)) symlinkSync(resolve(program), renamed);
  const inside = [process.execPath, '--import', 'tsx', 'test/peer/argo-inside.ts', String(port), socket];
  const env = { PATH: process.env.PATH, HOME: rig.sandbox.folder, POD_NAMESPACE: HOME, KUBECONFIG: rig.kubeconfig };
  return rig.sandbox.spawn('argo', [...ISOLATED, ...inside, renamed, '--qps=200', '--burst=400'], { env });
}
