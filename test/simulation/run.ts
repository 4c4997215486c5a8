// One run: a first deploy, a phase of actions and faults, and a calm phase that must converge.
import { guardOf } from '../checker/manifest.ts';
import { POLICY_KIND } from '../checker/policies/spec.ts';
import { act } from './actions.ts';
import { calm, until } from './calm.ts';
import {
  type Action,
  type Case,
  type Fault,
  type Happening,
  type PolicyHappening,
  type ShardFault,
  strategyOf,
} from './case.ts';
import { createOriginals } from './config.ts';
import { Controllers } from './controllers.ts';
import { inject } from './faults.ts';
import { rolloutOf } from './manifests.ts';
import { Members } from './members.ts';
import { namesakesIn } from './namesakes.ts';
import { featuresIn, pathsIn } from './paths.ts';
import { happenToPodOwner } from './pod-owner-happenings.ts';
import { calmPodOwner, deployPodOwner, podOwnerPathsIn } from './pod-owner-run.ts';
import { happenToPolicies } from './policy-happenings.ts';
import { policyPathsIn } from './policy-paths.ts';
import { expectPromptAnswers } from './promptness.ts';
import { ACTIONS } from './random-case.ts';
import { CROWD_FAULTS } from './random-namespaces.ts';
import { POLICY_HAPPENINGS } from './random-policies.ts';
import { NAMESPACE } from './router-objects.ts';
import { type Entry, type Failure, World } from './world.ts';

export interface Outcome {
  failure: Failure | undefined;
  /** The strategies, routers, actions, faults and paths that the run came to. */
  reached: Set<string>;
  writes: number;
  /** Of the main namespace, or of the one in which a promise was broken. */
  timeline: Entry[];
}

export async function runCase({ setup, history }: Case): Promise<Outcome> {
  const isHarmless = ({ type }: Happening): boolean =>
    (type in ACTIONS && type !== 'delete-rollout') || type in CROWD_FAULTS;
  const isAllWell = !setup.shards && history.every(isHarmless);
  const world = new World(setup, isAllWell && !!setup.crowd);
  if (world.isTimed) expectPromptAnswers(world);
  const controllers = setup.shards ? new Members(world, setup.shards) : new Controllers(world);
  if (setup.config) createOriginals(world);
  if (setup.podOwner) deployPodOwner(world);
  else await world.deploy();
  controllers.start();
  if (!setup.coldStart) await until(world, () => world.rollout.status?.phase === 'Healthy', 'the first deploy');
  await play(world, controllers, history);
  if (world.replacement) await calmPodOwner(world, controllers, world.replacement);
  else await calm(world, controllers);
  controllers.killAll();

  const { failure, reached, writes, checker } = world;
  if (setup.policies) for (const path of policyPathsIn(world.timeline)) reached.add(`path ${path}`);
  if (setup.podOwner) {
    for (const [name, value] of Object.entries(setup.podOwner))
      if (value) reached.add(`feature ${name === 'kind' ? value : name}`);
    for (const path of podOwnerPathsIn(world.timeline)) reached.add(`path ${path}`);
    if (world.replacement?.excused) reached.add('path write excused by a lagging watch');
    return { failure, reached, writes, timeline: world.timeline };
  }
  const timeline = timelineOf(world, NAMESPACE);
  reached.add(`strategy ${strategyOf(setup)}`);
  for (const [name, value] of Object.entries(setup.inPlace ?? {})) if (value) reached.add(`feature in place, ${name}`);
  if (setup.rate) reached.add('feature request budget');
  if (setup.config) reached.add('feature configuration');
  if (setup.shards) reached.add('feature shards');
  if (setup.neighbours) reached.add('feature neighbours');
  if (setup.namesakes) reached.add('feature namesakes');
  if (setup.notifications) reached.add('feature notifications');
  if (setup.notifications && setup.shards) reached.add('feature notifications with shards');
  if (setup.crowd) reached.add('feature crowd');
  if (world.isTimed) reached.add('feature crowd, with the Rollout timed');
  for (const namespace of namesakesIn(setup)) {
    const paths = pathsIn(timelineOf(world, namespace));
    for (const path of ['abort', 'full promotion']) if (paths.has(path)) reached.add(`path ${path} of a namesake`);
  }
  if (setup.guard) reached.add(`feature guard settings, ${guardOf(rolloutOf(setup)).action}`);
  if (setup.stableRule) reached.add('feature stable-only rule');
  for (const router of setup.routers) reached.add(`router ${router}`);
  for (const path of pathsIn(timeline)) reached.add(`path ${path}`);
  if (checker.excused > 0) reached.add('path write excused by a lagging watch');
  for (const feature of featuresIn(setup, reached)) reached.add(`feature ${feature}`);
  return { failure, reached, writes, timeline: failure?.namespace ? timelineOf(world, failure.namespace) : timeline };
}

function timelineOf({ timeline }: World, namespace: string): Entry[] {
  return timeline.filter((entry) => {
    const object = 'note' in entry ? undefined : (entry.after ?? entry.before);
    return !object || object.metadata.namespace === namespace || object.kind === POLICY_KIND;
  });
}

async function play(world: World, controllers: Controllers, history: readonly Happening[]): Promise<void> {
  let done = false;
  const schedule = (index: number): void => {
    const happening = history[index];
    world.onWrite = undefined;
    done = !happening;
    if (!happening) return;
    const { afterMs, afterWrites = Number.POSITIVE_INFINITY, ...what } = happening;
    const happen = (): void => {
      cancel();
      world.note(JSON.stringify(what));
      if (what.type in POLICY_HAPPENINGS) happenToPolicies(world, controllers, what as PolicyHappening);
      else if (world.setup.podOwner && happenToPodOwner(world, what as Action))
        world.reached.add(`happening ${what.type}`);
      else if (what.type in ACTIONS) act(world, what as Action);
      else inject(world, controllers, what as Fault | ShardFault);
      schedule(index + 1);
    };
    const cancel = world.clock.after(afterMs, happen);
    let writes = 0;
    world.onWrite = () => ++writes >= afterWrites && happen();
  };
  schedule(0);
  await until(world, () => done && world.weather.isClear, 'the history');
}
