// What the admission policies cost, by the API server's own metrics.
import type { Rig } from '../../test/rig/rig.ts';

// The plugin's own metric of checks leaves out those that admit a write, so its time is read from that of all plugins.
export const ADMISSION = 'apiserver_admission_controller_admission_duration_seconds';
export const POLICY_PLUGIN = 'name="ValidatingAdmissionPolicy"';

/** The result sums the API server's series of a name that have all of some labels. */
export async function apiServerMetrics(rig: Rig): Promise<(name: string, ...labels: string[]) => number> {
  const lines = (await rig.kubectl('get', '--raw', '/metrics')).split('\n');
  return (name, ...labels) =>
    lines
      .filter((line) => line.startsWith(`${name}{`) && labels.every((label) => line.includes(label)))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** How long all writes so far, whoever sent them, have spent in the plugin. */
export async function admissionSeconds(rig: Rig): Promise<number> {
  return (await apiServerMetrics(rig))(`${ADMISSION}_sum`, POLICY_PLUGIN);
}
