// Delivers a scenario's StatefulSet or DaemonSet by `helm upgrade --install`, with no other flag.
import { mkdirSync, writeFileSync } from 'node:fs';
import type { KubeObject } from '../../../src/api/objects.ts';
import { binary, helm3 } from '../../rig/binaries.ts';
import { type Rig, waitFor } from '../../rig/index.ts';
import type { Apply } from '../../scenarios/replacement/runner/user.ts';
import type { Stage } from '../../scenarios/runner/stage.ts';
import { helm, helmHome, succeeds } from './pipeline.ts';

/** Each release has its number here, by which Helm's write is told from Serin's. */
const RELEASE = 'example.com/release';

const CONFLICT = /1 conflict: conflict with "rollouts-controller" using apps\/v1: \.spec\.updateStrategy\./;

/** With `onConflict`, an upgrade that finds the update strategy in Serin's hands is run again, unless that throws. */
export function byHelm(rig: Rig, major: 3 | 4, stage: Stage, onConflict?: () => void): Apply {
  const chart = `${helmHome(rig, stage.namespace)}/web`;
  mkdirSync(`${chart}/templates`, { recursive: true });
  writeFileSync(`${chart}/Chart.yaml`, 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  let releases = 0;
  return async ({ metadata, ...rest }) => {
    const release = String(++releases);
    const manifest = {
      ...rest,
      metadata: { ...metadata, annotations: { ...metadata.annotations, [RELEASE]: release } },
    };
    writeFileSync(`${chart}/templates/workload.yaml`, JSON.stringify(manifest));
    const program = await (major === 3 ? helm3() : binary('helm'));
    const upgrade = () => helm(rig, program, stage.namespace, ['upgrade', '--install', 'web', chart]);
    let command = upgrade();
    while (onConflict && (await command.exited).code !== 0 && CONFLICT.test(command.logs())) {
      onConflict();
      command = upgrade();
    }
    await succeeds(command);
    const isWritten = (object?: KubeObject) =>
      object?.kind === rest.kind && object.metadata.annotations?.[RELEASE] === release;
    return waitFor("Helm's write to be seen", () => stage.changes().find(({ after }) => isWritten(after))?.after);
  };
}
