import { STATUS_FORMAT } from '../labels.ts';
import type { KubeObject } from '../objects.ts';
import type { Problem } from '../problem.ts';
import { statusFormatOf } from '../status-format.ts';
import { quoted } from '../words.ts';

export function statusFormatProblem(rollout: KubeObject): Problem | undefined {
  const given = rollout.metadata.annotations?.[STATUS_FORMAT];
  if (given === undefined || statusFormatOf(rollout)) return undefined;
  const message = `is ${quoted(String(given))}, which names no format and is ignored; use kstatus or argo`;
  return { path: ['metadata', 'annotations', STATUS_FORMAT], message };
}
