// Serin replaces a StatefulSet's or DaemonSet's ready pods by eviction, so a budget that refuses every one stops each update.

import type { KubeObject } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import { budgetProblems, budgetsOver, whyNoEviction, whyUnusable } from '../plan/budgets.ts';
import { rangeOf } from './autoscalers.ts';
import { type Remark, refusal, remark } from './rules.ts';
import type { Subject } from './subject.ts';

export function* checkBudgets(subject: Subject, workload: KubeObject): Generator<Remark> {
  const budgets = budgetsOver(workload, subject.manifest, subject.catalog).filter(({ doubt }) => !doubt);
  for (const budget of budgets) {
    const { manifest, object } = budget;
    const problems = budgetProblems(object);
    yield* problems.map((each) => ({ ...refusal(each), manifest }));
    if (problems.length > 0) continue;
    const unusable = whyUnusable(budget, workload);
    const found = unusable ?? whyNoEviction(budget, workload, rangeOf(subject)?.min);
    if (found) yield { ...found, rule: unusable ? 'unusable-budget' : 'budget-blocks-eviction', manifest };
    // Budgets in different files may be alternatives.
    const first = budgets.find((each) => each.manifest.locate([]).file === manifest.locate([]).file);
    if (!first || first === budget) continue;
    const cause = `selects the pods of ${workload.kind} ${quoted(workload.metadata.name)}, as PodDisruptionBudget ${quoted(first.object.metadata.name)} does, and Kubernetes evicts no pod that has two budgets`;
    yield { ...remark('budget-blocks-eviction', ['spec', 'selector'], `${cause}; keep one`), manifest };
  }
}
