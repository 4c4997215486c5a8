import { type Command, InvalidArgumentError, Option } from 'commander';
import { STATUS_FORMATS } from '../../api/status-format.ts';
import { parseRange } from '../../network/ranges.ts';
import { parseDuration, parsePort, withConnection } from '../flags/connection.ts';

/** Argo Rollouts' flags that mean nothing here. They are accepted, so that an existing Deployment's args still start. */
const WITHOUT_EFFECT: Record<string, string[]> = {
  'changes and deadlines wake one queue for all kinds': [
    '--rollout-resync <s>',
    '--rollout-threads <n>',
    '--experiment-threads <n>',
    '--analysis-threads <n>',
    '--service-threads <n>',
    '--ingress-threads <n>',
    '--ephemeral-metadata-threads <n>',
  ],
  'a failed write is always tried again': ['--ephemeral-metadata-update-pod-retries <n>'],
  'it belongs to Go': ['--kloglevel <n>', '--enable-pprof-address <address>'],
  'Serin follows any Ingress that a Rollout names': [
    '--alb-ingress-classes <class>',
    '--nginx-ingress-classes <class>',
  ],
  'Kubernetes serves only networking.k8s.io/v1': ['--ingress-api-version <version>'],
  'Serin finds the version that the cluster serves': [
    '--ambassador-api-version <version>',
    '--traffic-split-api-version <version>',
  ],
  'Serin does not read that kind': [
    '--aws-target-group-binding-api-version <version>',
    '--appmesh-crd-version <version>',
  ],
};

/** Each one watches the whole cluster, and each process follows the Lease of every one. */
const MOST_SHARDS = 32;

/** With the other names that Argo Rollouts takes. */
const LOG_LEVELS = new Map([
  ...['debug', 'info', 'warn', 'error'].map((level): [string, string] => [level, level]),
  ...Object.entries({ trace: 'debug', warning: 'warn', fatal: 'error', panic: 'error' }),
]);

export function addController(program: Command): void {
  program
    .command('crds')
    .description('print the CustomResourceDefinitions, for `kubectl apply -f -`')
    .action(async () => (await import('../controller/crds.ts')).printCrds());

  const version = program.version() ?? '';
  const command = program
    .command('controller')
    .summary("run a cluster's Rollouts")
    .description(
      "Runs a cluster's Rollouts, AnalysisRuns and Experiments. It takes the flags of Argo Rollouts' controller, and logs those that have no effect here.",
    );
  for (const add of [addScope, addElection, addRouters, addOutput]) add(command);
  const idle = Object.entries(WITHOUT_EFFECT).flatMap(([reason, all]) =>
    all.map((flags) => new Option(flags, `has no effect, since ${reason}`).hideHelp()),
  );
  for (const option of idle) command.addOption(option);
  withConnection(command.version(version, '--version', 'print the version')).action(async (options) => {
    const ignored = idle.filter((option) => option.attributeName() in options).map(({ long }) => long);
    await (await import('../controller/run.ts')).runControllerCommand({ ...options, ignored, version });
  });
}

function addScope(command: Command): void {
  command
    .optionsGroup('What to run:')
    .option('--namespaced', 'run only what is in --namespace, with no cluster-wide rights')
    .option(
      '-n, --namespace <names>',
      "the namespaces for --namespaced, with commas or repeated; no effect without it; default: the controller's own",
      addNamespaces,
    )
    .option(
      '--instance-id <id>',
      'run only the Rollouts whose label argo-rollouts.argoproj.io/controller-instance-id has this value; default: those without the label',
    )
    .option('--self-service-notification-enabled', "also send notifications by each namespace's own ConfigMap")
    .addOption(
      new Option('--controllers <name>', 'with analysis, run only AnalysisRuns; default: every kind').choices([
        'analysis',
      ]),
    )
    .addOption(
      new Option(
        '--status-format <format>',
        'the status format for Rollouts with no serin.dev/status-format annotation; kstatus lets Helm 4 and Flux wait',
      )
        .choices(STATUS_FORMATS)
        .default('argo'),
    )
    .optionsGroup('Cluster:')
    .option(
      '--qps <n>',
      "the most API requests a second for Rollouts' own kinds, and as many again for all others; -1 for no limit",
      parseQps,
      40,
    )
    .option('--burst <n>', 'how many requests may go at once before --qps slows them', parseBurst, 80);
}

function addElection(command: Command): void {
  const duration = (name: string, description: string, seconds: number): Option =>
    new Option(`--leader-election-${name} <duration>`, description)
      .argParser(parseDuration)
      .default(seconds * 1000, `${seconds}s`);
  command
    .optionsGroup('Leader election:')
    .option(
      '--leader-elect',
      'act only while holding the Lease; with --leader-elect=false, run only one controller',
      true,
    )
    .addOption(new Option('--no-leader-elect', 'the same as --leader-elect=false').hideHelp())
    .option(
      '--shards <n>',
      `divide the Rollouts among this many active controllers, up to ${MOST_SHARDS}; give all the same number`,
      parseShards,
      1,
    )
    .option('--leader-election-namespace <name>', "the namespace of the Lease; default: the controller's own")
    .addOption(duration('lease-duration', 'how long a standby waits for a silent leader before it takes over', 15))
    .addOption(
      duration(
        'renew-deadline',
        'how long a leader that cannot renew goes on writing; less than the lease duration',
        10,
      ),
    )
    .addOption(duration('retry-period', 'the time between renewals of the Lease; less than the renew deadline', 2));
}

function addRouters(command: Command): void {
  command
    .optionsGroup('Routers and metric providers:')
    .option(
      '--settle-seconds <s>',
      'how long routers get to apply a change, for Rollouts with no trafficRouting.settleSeconds',
      parseSeconds,
      5,
    )
    .option('--aws-verify-target-group', 'ask AWS whether an ALB has taken each weight before going on', false)
    .addOption(
      new Option('--alb-verify-weight', 'the same as --aws-verify-target-group')
        .implies({ awsVerifyTargetGroup: true })
        .hideHelp(),
    )
    .option(
      '--alb-tag-key-resource-id <key>',
      "the AWS tag that names a target group's Service",
      'ingress.k8s.aws/resource',
    );
  addRouterVersions(command)
    .option('--plugins <file>', 'load the plugins that this file names, beside those of argo-rollouts-config')
    .option(
      '--deny-address <range>',
      'keep metric providers and notifications from connecting to this IP range, besides the link-local ones; may be repeated',
      addRange,
    )
    .option(
      '--allow-address <range>',
      'let metric providers and notifications connect to this IP range even if it is denied; may be repeated',
      addRange,
    );
}

export function addRouterVersions(command: Command): Command {
  return command
    .option(
      '--istio-api-version <version>',
      "the API version of Istio's VirtualServices and DestinationRules",
      parseVersion,
      'v1alpha3',
    )
    .option('--traefik-api-group <group>', 'the API group of TraefikServices', 'traefik.io')
    .option(
      '--traefik-api-version <version>',
      'the API version of TraefikServices, as VERSION or GROUP/VERSION',
      parseVersion,
      'v1alpha1',
    );
}

function addOutput(command: Command): void {
  command
    .optionsGroup('Logs, metrics and health:')
    .option('--loglevel <level>', 'the least severe messages to log: debug, info, warn or error', parseLevel, 'info')
    .addOption(
      new Option('--logformat <format>', 'how to write the log on standard output; text is key=value pairs')
        .choices(['json', 'text'])
        .default('json'),
    )
    .option(
      '--metricsPort <port>',
      'serve /metrics on this port; 0 for any free one; default: 8090 in a pod, and otherwise none',
      parsePort,
    )
    .addOption(new Option('--metricsport <port>', 'the same as --metricsPort').argParser(parsePort).hideHelp())
    .option(
      '--healthzPort <port>',
      'serve /healthz and /readyz on this port; 0 for any free one; default: 8080 in a pod, and otherwise none',
      parsePort,
    )
    .option(
      '--listen-address <ip>',
      'the address for those two ports, which ask for no credentials; default: every address',
    );
}

function addNamespaces(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(name)))
    return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError('Use the names of namespaces, such as shop or shop,billing.');
}

function addRange(text: string, earlier: string[] = []): string[] {
  if (parseRange(text)) return [...earlier, text];
  throw new InvalidArgumentError('Use one IP address or range, such as 10.0.0.0/8 or fd00::/8, and repeat the flag.');
}

function parseSeconds(text: string): number {
  if (isDecimal(text)) return Number(text);
  throw new InvalidArgumentError('Use a number of seconds from 0, such as 5 or 0.5.');
}

/** As in client-go, 0 stands for that library's default. */
function parseQps(text: string): number {
  if (isDecimal(text.replace(/^-/, ''))) return Number(text) || 5;
  throw new InvalidArgumentError('Use a number of requests a second, such as 40, or -1 for no limit.');
}

function parseBurst(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text) || 10;
  throw new InvalidArgumentError('Use a whole number of requests, such as 80.');
}

function parseShards(text: string): number {
  if (/^[1-9]\d?$/.test(text) && Number(text) <= MOST_SHARDS) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from 1 to ${MOST_SHARDS}, the same for every controller.`);
}

/** Argo Rollouts wants a group before Traefik's version, and ignores it. */
function parseVersion(text: string): string {
  const version = /^(?:[a-z\d.-]+\/)?(v\d[a-z\d]*)$/.exec(text)?.[1];
  if (version) return version;
  throw new InvalidArgumentError('Use an API version, such as v1 or v1beta1.');
}

function parseLevel(text: string): string {
  const level = LOG_LEVELS.get(text.toLowerCase());
  if (level) return level;
  throw new InvalidArgumentError('Use debug, info, warn or error.');
}

function isDecimal(text: string): boolean {
  return /^(\d+\.?\d*|\.\d+)$/.test(text) && Number.isFinite(Number(text));
}
