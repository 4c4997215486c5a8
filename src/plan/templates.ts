// What a plan needs to know of analysis templates, and stand-ins for those and for Secrets.
import type { AnalysisTemplate } from '../api/analysis.ts';
import { type Ref, refKey, SECRET } from '../api/kinds.ts';
import { COPY_OF } from '../api/labels.ts';
import type { ConfigObject, ObjectMeta } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { namesIn } from '../core/analysis/arguments.ts';
import { requestsOf } from '../core/checks/roles.ts';
import { templatesRequested } from '../core/observe/references.ts';
import { fieldsOf, records } from './loose.ts';
import type { Neighbour } from './neighbour.ts';
import type { Entry } from './world.ts';

/** The names of its metrics that end only by going wrong. It need not be valid. */
export function endlessMetricsIn(template: { spec?: unknown }): string[] {
  const isSet = (value: unknown): boolean => value !== undefined && Number(value) !== 0;
  return records(fieldsOf(template.spec).metrics)
    .filter(({ interval, provider }) => interval && !fieldsOf(provider).compare)
    .filter(({ count, consecutiveSuccessLimit }) => !isSet(count) && !isSet(consecutiveSuccessLimit))
    .map(({ name }) => String(name));
}

/** It measures once or, if only the background needs it, every minute. */
export function standInTemplate({ kind, namespace, name }: Ref, isGate: boolean): AnalysisTemplate {
  const metric = { name: `stand-in for ${kind.kind} ${name}`, provider: { web: { url: 'https://stand-in.invalid' } } };
  const spec = { metrics: [isGate ? metric : { ...metric, interval: '1m' }] };
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, ...(namespace && { namespace }) }, spec };
}

/** Templates that run together share their arguments, so one that is missing may declare any that the others only use. */
export function withArgumentsAssumed(templates: Neighbour[]): Neighbour[] {
  const specs = templates.map(({ object }) => fieldsOf(object.spec));
  const declared = new Set(specs.flatMap(({ args }) => records(args).map(({ name }) => name)));
  const used = new Set(specs.flatMap(({ metrics }) => namesIn(metrics)));
  // A count or an interval may be among them, and 1 is valid as either.
  const args = [...used].filter((name) => !declared.has(name)).map((name) => ({ name, value: '1' }));
  if (args.length === 0) return templates;
  return templates.map((each, i) =>
    each.manifest ? each : { ...each, object: { ...each.object, spec: { ...specs[i], args } } },
  );
}

/** A rule that picks no metric is refused, and a stand-in cannot know the names of those that it stands for. */
export function withoutRulesOn(standIns: readonly Ref[], rollout: Rollout): Rollout {
  const copy = structuredClone(rollout);
  const keys = new Set(standIns.map(refKey));
  for (const request of requestsOf(copy)) {
    if (!templatesRequested(request, copy).some((ref) => keys.has(refKey(ref)))) continue;
    const settings = fieldsOf(request.role === 'Experiment' ? request.experiment : request.analysis);
    for (const rules of ['dryRun', 'measurementRetention']) delete settings[rules];
  }
  return copy;
}

/** The entries, with Secrets that have every key that the templates' and runs' arguments name. No real value is needed for those. */
export function withStandInSecrets(entries: readonly Entry[], namespace: string | undefined): Entry[] {
  const secrets = new Map<string, Record<string, string>>();
  for (const { valueFrom } of entries.flatMap(({ object: { spec } }) => records(fieldsOf(spec).args))) {
    const { name, key } = fieldsOf(fieldsOf(valueFrom).secretKeyRef);
    if (typeof name === 'string') secrets.set(name, { ...secrets.get(name), [String(key)]: btoa('made-up secret') });
  }
  return [...secrets].reduce((all, [name, data]) => withKeys(all, { name, namespace }, data), [...entries]);
}

/** A Secret that is snapshotted is there already. Its copies get the keys that it gets, or that would look like a change. */
function withKeys(entries: Entry[], metadata: ObjectMeta, data: Record<string, string>): Entry[] {
  const isOriginal = ({ kind, object }: Entry): boolean => kind === SECRET && object.metadata.name === metadata.name;
  const isCopy = ({ kind, object }: Entry): boolean =>
    kind === SECRET && object.metadata.annotations?.[COPY_OF] === metadata.name;
  const original: ConfigObject | undefined = entries.find(isOriginal)?.object;
  const standIn: ConfigObject = { apiVersion: SECRET.apiVersion, kind: SECRET.kind, metadata, data };
  const lacking = Object.fromEntries(Object.entries(data).filter(([key]) => original?.data?.[key] === undefined));
  const completed = (object: ConfigObject): ConfigObject => ({ ...object, data: { ...lacking, ...object.data } });
  if (!original) return [...entries, { kind: SECRET, object: standIn }];
  return entries.map((each) => (isOriginal(each) || isCopy(each) ? { ...each, object: completed(each.object) } : each));
}
