// `{{templates.NAME.podTemplateHash}}` and the like, in the arguments of an Experiment's analyses.
import { durationMs } from './duration.ts';
import type { ExperimentSpec } from './experiment.ts';
import { timestampInSeconds } from './time.ts';

export type Variables = ReadonlyMap<string, string>;

const PLACEHOLDER = /\{\{\s*((?:templates|experiment)\.[^\s{}]+)\s*\}\}/g;

export function variablesOf(
  { duration }: ExperimentSpec,
  groups: readonly { name: string; hash: string; replicaSet: string }[],
  availableAt: number,
): Variables {
  const variables = new Map([['experiment.availableAt', timestampInSeconds(availableAt)]]);
  if (duration) variables.set('experiment.finishedAt', timestampInSeconds(availableAt + (durationMs(duration) ?? 0)));
  for (const { name, hash, replicaSet } of groups) {
    variables.set(`templates.${name}.podTemplateHash`, hash).set(`templates.${name}.replicaset.name`, replicaSet);
  }
  return variables;
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

export function withVariables(text: string, variables: Variables): string {
  return text.replace(PLACEHOLDER, (placeholder, name) => variables.get(name) ?? placeholder);
}
