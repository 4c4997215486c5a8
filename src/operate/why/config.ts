// The answers of `why` that are about ConfigMaps and Secrets.

import { describeConfig } from '../../api/config.ts';
import { UNDO } from '../../api/labels.ts';
import { sentenceOf } from '../../api/words.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { CONFIG_UNDONE, COPY_LOST } from '../../core/model/config.ts';
import { isAbortedAhead } from '../../status/config.ts';
import { isUpdating } from '../../status/update.ts';
import { withConfigNames } from '../../workloads/config/references.ts';
import { normalisedTemplate } from '../../workloads/template.ts';
import { applierOf } from '../config/applier.ts';
import { changedCopies } from '../config/pairs.ts';
import { type RolloutObjects, workloadIn } from '../state/objects.ts';
import { revisionsIn } from '../state/revisions.ts';
import type { Addition, Advice, Case, ConfigDifference, Finding } from './finding.ts';

/** Undefined unless the current revision's configuration is known to differ from the stable's. */
export function configDifference(objects: RolloutObjects): ConfigDifference | undefined {
  const rollout = objects.subject;
  const revisions = revisionsIn(objects);
  const [stable, current] = [rollout.status?.stableRS, rollout.status?.currentPodHash].map((wanted) =>
    revisions.find(({ hash }) => hash === wanted),
  );
  const pairs = isUpdating(rollout) && stable && current ? changedCopies(stable, current) : [];
  if (!stable || !current || pairs.length === 0) return undefined;
  // A generated name that has changed with its content is no change to the template that anybody made.
  const renamed = withConfigNames(
    stable.submittedTemplate() ?? {},
    ({ kind, name }) => pairs.find(({ before }) => before.kind === kind && before.name === name)?.after.name,
  );
  return {
    changed: pairs.map(({ after: { kind, name } }) => ({ kind, name })),
    alone: normalisedTemplate(renamed) === normalisedTemplate(current.submittedTemplate() ?? {}),
  };
}

export function settling({ rollout }: Case): Addition {
  return {
    advice: [
      { text: 'If this lasts, look for something that keeps rewriting them, and check that a controller is running' },
      isAbortedAhead(rollout)
        ? { text: 'Withdraw the abort', action: 'retry' }
        : { text: 'Abort it beforehand', action: 'abort' },
    ],
  };
}

/** What is added to any answer: whole sentences, and advice. */
export function configRemarks(subject: Case, finding: Finding): { notes: string[]; advice: Advice[] } {
  const { objects, rollout, view, config } = subject;
  // The status is then about to describe other content.
  const isBehind = finding.state === 'unseen' || finding.state === 'settling';
  const undone = isBehind ? undefined : conditionOf(rollout.status?.conditions, CONFIG_UNDONE)?.message;
  const lost = conditionOf(rollout.status?.conditions, COPY_LOST)?.message;
  const changed = isBehind ? undefined : config?.changed.map(describeConfig).join(', ');
  const how = config?.alone ? 'only in its configuration' : 'in its template and its configuration';
  const applier = applierOf([workloadIn(objects)?.object, rollout]);
  const revert = applier ? `revert the change in ${applier}` : 'apply the old content again';
  const notes = [
    changed && `Revision ${view.revision} differs from the stable ${how}: ${changed}.`,
    undone && sentenceOf(undone),
    lost && `A copy is missing: ${lost}.`,
  ];
  const advice: (Advice | false | '' | undefined)[] = [
    changed && !undone && view.aborted && { text: `The aborted content is still applied. To be rid of it, ${revert}` },
    changed && { text: 'See which keys changed', command: ['serin', 'history', view.name] },
    undone && { text: `To make the undo last, ${revert}, which replaces no pod` },
    undone && { text: 'Release what is applied', command: ['kubectl', 'annotate', 'rollout', view.name, `${UNDO}-`] },
  ];
  return { notes: notes.flatMap((each) => each || []), advice: advice.flatMap((each) => each || []) };
}
