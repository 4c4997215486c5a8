import type { Case, Happening, Setup } from './case.ts';
import { asJson } from './manifests.ts';
import { runCase } from './run.ts';

const REQUIRED: readonly string[] = [
  'replicas',
  'steps',
  'tuning',
  'routers',
  'maxTrafficWeight',
  'checks',
  'inPlace',
  'podOwner',
  'policies',
];

/** A case that fails in the same way, and from which no single thing can be taken. */
export async function shrink(failing: Case, kind: string): Promise<Case> {
  for (const candidate of simpler(asJson(failing))) {
    if ((await runCase(candidate)).failure?.kind === kind) return shrink(candidate, kind);
  }
  return asJson(failing);
}

function* simpler({ setup, history }: Case): Generator<Case> {
  for (const index of [...history.keys()].reverse()) {
    const [removed, next] = history.slice(index) as [Happening, ...Happening[]];
    yield { setup, history: history.toSpliced(index, 1) };
    if (next)
      yield { setup, history: history.toSpliced(index, 2, { ...next, afterMs: removed.afterMs + next.afterMs }) };
  }
  for (const each of simplerSetups(setup)) yield { setup: each, history };
  for (const [index, happening] of history.entries()) {
    for (const each of simplerHappenings(happening)) yield { setup, history: history.with(index, each) };
  }
}

function* simplerSetups(setup: Setup): Generator<Setup> {
  for (const key of Object.keys(setup)) if (!REQUIRED.includes(key)) yield without(setup, key);
  for (const key of Object.keys(setup.tuning)) yield { ...setup, tuning: without(setup.tuning, key) };
  const { blueGreen, checks, inPlace } = setup;
  if (inPlace) for (const key of Object.keys(inPlace)) yield { ...setup, inPlace: without(inPlace, key) };
  for (const key of Object.keys(setup.podOwner ?? {}))
    if (setup.podOwner && key !== 'kind') yield { ...setup, podOwner: without(setup.podOwner, key) };
  if (checks) for (const key of Object.keys(checks)) yield { ...setup, checks: without(checks, key) };
  if (blueGreen) for (const key of Object.keys(blueGreen)) yield { ...setup, blueGreen: without(blueGreen, key) };
  for (const index of setup.steps.keys()) yield { ...setup, steps: setup.steps.toSpliced(index, 1) };
  if (setup.routers.length > 1) for (const router of setup.routers) yield { ...setup, routers: [router] };
  for (const replicas of fewer(setup.replicas)) yield { ...setup, replicas };
}

function* simplerHappenings(happening: Happening): Generator<Happening> {
  if (happening.afterWrites !== undefined) yield without(happening, 'afterWrites');
  if (happening.type === 'scale') for (const replicas of fewer(happening.replicas)) yield { ...happening, replicas };
  if (happening.type === 'edit-steps') {
    for (const index of happening.steps.keys()) yield { ...happening, steps: happening.steps.toSpliced(index, 1) };
  }
  if (happening.type === 'apply-policy')
    for (const key of ['freeze', 'approval', 'override', 'selects', 'flaw'])
      if (key in happening) yield without(happening, key);
  if (happening.type === 'edit-tuning') {
    for (const key of Object.keys(happening.tuning)) yield { ...happening, tuning: without(happening.tuning, key) };
  }
}

function fewer(replicas: number): number[] {
  return [2, 4, 10, 100].filter((count) => count < replicas);
}

function without<T extends object>(object: T, key: string): T {
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key)) as T;
}
