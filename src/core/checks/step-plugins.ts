// What an update's step plugins have done, and what they are owed.

import { problem } from '../../api/checks/problems.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Revision } from '../../workloads/workload.ts';
import type { Unstartable } from '../analysis/templates.ts';
import type { PluginEntry, PluginSteps } from '../model/checks.ts';
import { absenceOf, type Installed, NO_PLUGINS, notInstalled } from '../model/plugins.ts';
import type { Snapshot, StepCall } from '../model/snapshot.ts';
import type { UpdateState } from '../model/state.ts';
import { stepsOf } from '../model/strategy.ts';
import { announced, callDueAt, changed, isOpen, isRun, turnOf, withReply } from './step-plugin-entries.ts';

type Ledger = NonNullable<PluginSteps['ledger']>;
type Owner = Ledger['owner'];

const NONE: PluginSteps = { ledger: undefined, news: [], run: undefined, passed: false, next: undefined };

export function hasPluginSteps(rollout: Rollout): boolean {
  return stepsOf(rollout).some((step) => step.plugin);
}

/** Like a missing template, a missing plugin holds the update, and leaves scaling and aborts free. */
export function lackingStepPlugins(rollout: Rollout, installed: Installed): Unstartable[] {
  return stepsOf(rollout).flatMap(({ plugin }, index) => {
    if (!plugin || installed.steps.includes(plugin.name) || isDisabled(installed, plugin.name)) return [];
    const path = ['spec', 'strategy', 'canary', 'steps', index, 'plugin'];
    return [{ problems: [problem(path, notInstalled(installed, 'step', plugin.name))] }];
  });
}

export function pluginStepsAt(
  snapshot: Snapshot,
  rollout: Rollout,
  current: Revision,
  update: UpdateState,
): PluginSteps {
  const stored = storedLedger(rollout);
  const begins = update.phase === 'updating' && update.atStep.state === 'beginning';
  if (!stored && !begins) return NONE;
  const { now, stepReply, options } = snapshot;
  const installed = options.plugins ?? NO_PLUGINS;
  const fresh: Owner = { attempt: update.attempt ?? 0, podHash: current.hash, configs: [] };
  const { owner, entries: before } = stored ?? { owner: fresh, entries: [] };
  const isCurrent = owner.attempt === fresh.attempt && owner.podHash === fresh.podHash;
  const step = update.phase === 'updating' ? update.step : undefined;

  const heard = before.map((entry) =>
    isOpen(entry) && stepReply?.turn === turnOf(entry, owner.attempt) ? withReply(entry, stepReply) : entry,
  );
  const owed = endings(heard, isCurrent ? step : undefined, isCurrent && update.phase === 'aborted', now);
  const ending = [...heard, ...owed].find((entry) => !isRun(entry) && isOpen(entry));
  const news = heard.filter((entry, i) => entry.phase !== before[i]?.phase);
  const kept: Ledger = isCurrent || ending ? { owner, entries: [...heard, ...owed] } : { owner: fresh, entries: [] };
  const plugin = step === undefined ? undefined : stepsOf(rollout)[step]?.plugin;
  if (ending || step === undefined || !plugin) return { ...NONE, ledger: kept, news, next: ending };

  const found = kept.entries.find((entry) => isRun(entry) && entry.index === step);
  if (!found && !begins) return { ...NONE, ledger: kept, news };
  const begun = found ?? announced({ index: step, name: plugin.name }, 'Run', now);
  const disabled = isDisabled(installed, plugin.name);
  const run = isOpen(begun) || begun.disabled ? switched(begun, disabled) : begun;
  return {
    ledger: withRun(kept, run, plugin.config),
    news: found && !run.disabled === !found.disabled ? news : [...news, run],
    run,
    // A skip goes on record first.
    passed: run.phase === 'Successful' || (disabled && found?.disabled === true),
    next: isOpen(run) && installed.steps.includes(run.name) ? run : undefined,
  };
}

/** The call to make once this pass's status is saved. */
export function nextCall({ ledger, next }: PluginSteps, now: number): StepCall | undefined {
  if (!ledger || !next || callDueAt(next) > now) return undefined;
  const { index, name } = next;
  const { attempt, podHash, configs } = ledger.owner;
  const json = configs.find((config) => config.index === index)?.json;
  const state = ledger.entries.find((entry) => isRun(entry) && entry.index === index)?.status;
  const operation = next.operation as StepCall['operation'];
  const config: unknown = json === undefined ? undefined : JSON.parse(json);
  return { turn: turnOf(next, attempt), name, operation, index, attempt, podHash, config, state };
}

/** Entries without an owner are Argo Rollouts', and belong to the update that the status describes. */
function storedLedger(rollout: Rollout): Ledger | undefined {
  const { canary, serin, currentPodHash = '' } = rollout.status ?? {};
  const entries = canary?.stepPluginStatuses ?? [];
  if (entries.length === 0) return undefined;
  if (serin?.stepPlugins) return { owner: serin.stepPlugins, entries };
  const configs = stepsOf(rollout).flatMap(({ plugin }, index) => configOf(index, plugin?.config));
  return { owner: { attempt: serin?.attempt ?? 0, podHash: currentPodHash, configs }, entries };
}

/** Newest first: an abort undoes each Run that has not failed, and one that is left behind while it runs is ended. */
function endings(entries: PluginEntry[], step: number | undefined, aborted: boolean, now: number): PluginEntry[] {
  const runs = entries.filter((entry) => isRun(entry) && !entry.disabled).reverse();
  return runs.flatMap((run) => {
    const has = (operation: string): boolean =>
      entries.some((other) => other.index === run.index && other.operation === operation);
    if (has('Abort') || run.phase === 'Failed') return [];
    if (aborted) return [announced(run, 'Abort', now)];
    return isOpen(run) && run.index !== step && !has('Terminate') ? [announced(run, 'Terminate', now)] : [];
  });
}

function withRun({ owner, entries }: Ledger, run: PluginEntry, config: unknown): Ledger {
  const position = entries.findIndex((entry) => isRun(entry) && entry.index === run.index);
  if (position >= 0) return { owner, entries: entries.with(position, run) };
  return {
    owner: { ...owner, configs: [...owner.configs, ...configOf(run.index, config)] },
    entries: [...entries, run],
  };
}

function configOf(index: number, config: unknown): Owner['configs'] {
  return config === undefined ? [] : [{ index, json: JSON.stringify(config) }];
}

/** A Run has no phase while its plugin is disabled. */
function switched(run: PluginEntry, disabled: boolean): PluginEntry {
  return changed(run, { phase: disabled ? undefined : run.phase || 'Running', disabled: disabled || undefined });
}

function isDisabled(installed: Installed, name: string): boolean {
  return absenceOf(installed, 'step', name)?.disabled === true;
}
