// A Rollout for a person to start from, which releases a Deployment in place. Nothing is changed.
import { parseCanary } from '../api/in-place/annotation.ts';
import { isGenerated, rolloutFor, subscriptionsIn } from '../api/in-place/rollout.ts';
import { describeRef, type Ref, ROLLOUT } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import type { Deployment, Labels } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Reader, readAll, readObject } from './read.ts';
import { Refusal } from './state/refusal.ts';
import { isUpdating } from './state/standing.ts';
import { releasersAmong, replacerAmong, USUAL_STEPS } from './target.ts';

/** These say which tool applied an object, and whoever applies the Rollout sets its own. */
const TOOL_LABELS = /^(app\.kubernetes\.io\/managed-by|helm\.sh\/.*|.*\.toolkit\.fluxcd\.io\/.*)$/;
/** A Rollout's name must fit in a label. */
const LONGEST_NAME = 63;

export interface Adoption {
  rollout: Rollout;
  /** Whole sentences. */
  advice: string[];
}

export async function adoption(reader: Reader, ref: Ref): Promise<Adoption> {
  const deployment = await readObject<Deployment>(reader, ref);
  const rollouts = await readAll<Rollout>(reader, ROLLOUT, { namespace: ref.namespace });
  const releasers = releasersAmong(rollouts, ref.name, deployment);
  const obstacle = obstacleTo(deployment, releasers, replacerAmong(rollouts, ref.name));
  if (obstacle) throw new Refusal('invalid', `${describeRef(ref)} ${obstacle}.`);

  const { labels = {}, annotations = {} } = deployment.metadata;
  const text = annotations[CANARY];
  const asked = { ...deployment.metadata, annotations: { [CANARY]: text ?? USUAL_STEPS } };
  const { apiVersion, kind, spec } = rolloutFor({ ...deployment, metadata: asked });
  // The annotation's Rollout has the Deployment's name, or is about to, and Helm takes over nothing that it did not create.
  const taken = [...rollouts.map(({ metadata }) => metadata.name), ...(text === undefined ? [] : [ref.name])];
  const name = freeName(ref.name, taken);
  const metadata = {
    name,
    namespace: ref.namespace,
    labels: unlessEmpty(Object.fromEntries(Object.entries(labels).filter(([key]) => !TOOL_LABELS.test(key)))),
    annotations: unlessEmpty(subscriptionsIn(annotations)),
  };
  const advice = [
    'Nothing was changed. Edit this, and then apply it with kubectl or put it in your chart. That replaces no pod.',
    text === undefined
      ? `Its steps are an example: ${USUAL_STEPS}. Apply it before the first template that is to run them.`
      : `It has the steps of ${CANARY}, and wins over that annotation. Remove the annotation once the Rollout is there.`,
    name !== ref.name &&
      `It is named ${name}, since the name ${ref.name} is ${text === undefined ? "another Rollout's" : "that of the annotation's Rollout, which Serin will delete"}. Commands still take deployment/${ref.name}.`,
    releasers.some(isUpdating) &&
      'An update is open. Unless it is aborted, it will start again from the first step of this Rollout.',
  ];
  return { rollout: { apiVersion, kind, metadata, spec }, advice: advice.filter((each) => each !== false) };
}

/** Completes a sentence that begins with the Deployment. */
function obstacleTo({ metadata, spec }: Deployment, releasers: Rollout[], replacer?: Rollout): string | undefined {
  if (spec.strategy?.type === 'Recreate')
    return 'has the strategy Recreate, which never runs two revisions at once, as an update in steps must. Use RollingUpdate';
  const written = releasers.find((each) => !isGenerated(each) && !each.metadata.deletionTimestamp)?.metadata.name;
  if (written)
    return `is already released by Rollout "${written}". See that with \`kubectl get rollout ${written} -o yaml\``;
  if (replacer)
    return `has been replaced by Rollout "${replacer.metadata.name}". Hand it back first, with \`serin eject ${replacer.metadata.name}\``;
  const parsed = parseCanary(metadata.annotations?.[CANARY] ?? USUAL_STEPS);
  return 'problem' in parsed ? `has steps that cannot be read. ${parsed.problem}` : undefined;
}

function freeName(wanted: string, taken: readonly string[]): string {
  for (let tries = 0; ; tries++) {
    const suffix = ['', '-rollout'][tries] ?? `-rollout-${tries}`;
    const name = wanted.slice(0, LONGEST_NAME - suffix.length).replace(/[.-]+$/, '') + suffix;
    if (!taken.includes(name)) return name;
  }
}

function unlessEmpty(values: Labels): Labels | undefined {
  return Object.keys(values).length > 0 ? values : undefined;
}
