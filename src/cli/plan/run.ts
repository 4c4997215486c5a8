import { kindBefore, withoutKind } from '../../api/kind-names.ts';
import { DAEMON_SET, ROLLOUT } from '../../api/kinds.ts';
import { systemClock } from '../../cluster/clock.ts';
import { readManifests } from '../../manifests/read.ts';
import { rolloutNamed } from '../../operate/target.ts';
import type { PlanOptions } from '../../plan/forecast.ts';
import { planLive } from '../../plan/live.ts';
import { planRollout, rolloutsAmong } from '../../plan/plan.ts';
import type { Frame, RolloutPlan } from '../../plan/report.ts';
import type { ConnectionFlags } from '../flags/connection.ts';
import { type Paint, paintFor } from '../terminal/style.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { jsonLines } from '../terminal/text.ts';
import type { Format } from './formats.ts';
import { renderMarkdown } from './markdown.ts';
import { type Planned, renderPage } from './page.ts';
import { addFrame, play } from './play.ts';
import { renderPlans } from './summary.ts';

export interface PlanCommandOptions extends ConnectionFlags, Pick<PlanOptions, 'replicas' | 'nodes' | 'whatIf'> {
  /** In milliseconds. */
  podStartup?: number;
  live?: string;
  from?: string[];
  output: Format;
  play?: boolean;
}

export async function runPlanCommand(
  files: string[],
  options: PlanCommandOptions,
  { stdout }: Terminal,
): Promise<void> {
  const planned =
    options.live === undefined ? await planFiles(files, options) : [await planInCluster(options.live, files, options)];
  const hasNoNodes = ({ plan }: Planned): boolean =>
    plan.outcome !== 'invalid' && plan.workload?.kind !== DAEMON_SET.kind;
  if (options.nodes !== undefined && planned.every(hasNoNodes))
    throw new Error('--nodes is for a DaemonSet, and there is none to plan; pass --replicas in its place');
  if (!planned.every(({ plan }) => isAsAsked(plan))) process.exitCode = 1;
  if (options.play) {
    const reels = planned.flatMap(({ plan, frames }) => (plan.outcome === 'invalid' ? [] : [{ plan, frames }]));
    await play(reels, stdout);
  }
  stdout.write(`${render(planned, options.output, paintFor(stdout)).join('\n')}\n`);
}

async function planFiles(files: string[], options: PlanCommandOptions): Promise<Planned[]> {
  if (files.length === 0)
    throw new Error('nothing to plan; pass files, a folder, - for standard input, or --live NAME');
  if (files.includes('-') && options.from?.includes('-'))
    throw new Error('standard input can be read only once; pass a file for --from, or for the manifests');
  const manifests = await readManifests(files);
  const from = options.from && (await readManifests(options.from));
  const planned: Planned[] = [];
  for (const manifest of rolloutsAmong(manifests, files)) {
    planned.push(await filmed(options, (settings) => planRollout(manifest, manifests, { ...settings, from })));
  }
  return planned;
}

async function planInCluster(target: string, files: string[], options: PlanCommandOptions): Promise<Planned> {
  if (files.length > 0) throw new Error('--live plans what is in the cluster; leave out the files, or --live');
  const argument = withoutKind(ROLLOUT, target);
  const kind = kindBefore(argument);
  if (!/^[^/]+$/.test(kind?.inPlace ? withoutKind(kind, argument) : argument))
    throw new Error(
      `--live ${JSON.stringify(target)} names no Rollout; use NAME, deployment/NAME, statefulset/NAME or daemonset/NAME`,
    );
  // Nothing else in this command may load the client.
  const { connect } = await import('../../cluster/kube/connect.ts');
  const cluster = await connect(options);
  const plan = async (settings: PlanOptions): Promise<RolloutPlan> =>
    planLive(cluster, await rolloutNamed(cluster, systemClock, cluster.namespace, argument), settings);
  return filmed(options, plan).finally(() => cluster.close());
}

/** Keeps the frames only where they will be shown, since they double the work. */
async function filmed(
  { replicas, nodes, whatIf, podStartup, output, play }: PlanCommandOptions,
  plan: (settings: PlanOptions) => Promise<RolloutPlan>,
): Promise<Planned> {
  const frames: Frame[] = [];
  const onFrame = play || output === 'html' ? (frame: Frame): void => addFrame(frames, frame) : undefined;
  const podStartupSeconds = podStartup === undefined ? undefined : podStartup / 1000;
  return { plan: await plan({ replicas, nodes, whatIf, podStartupSeconds, onFrame }), frames };
}

/** A what-if asks how an update goes wrong, so there an abort or a stall is an answer and no failure. */
function isAsAsked(plan: RolloutPlan): boolean {
  if (plan.outcome === 'invalid' || plan.outcome === 'unfinished') return false;
  return plan.whatIf ? plan.whatIf.at !== null : plan.outcome === 'promoted';
}

function render(planned: Planned[], format: Format, paint: Paint): string[] {
  const rollouts = planned.map(({ plan }) => plan);
  switch (format) {
    case 'text':
      return renderPlans(rollouts, paint);
    case 'markdown':
      return renderMarkdown(rollouts);
    case 'html':
      return [renderPage(planned)];
    case 'json':
      return jsonLines({ rollouts });
  }
}
