// Asks AWS whether an Application Load Balancer has taken the weights in an Ingress's action.
import type { ElasticLoadBalancingV2Client, TargetGroupTuple } from '@aws-sdk/client-elastic-load-balancing-v2';
import { SafeError } from '../../core/analysis/safe-error.ts';
import type { Answer } from '../../core/model/snapshot.ts';
import { type AlbQuestion, albQuestion } from '../../routers/built-in/alb/question.ts';

/** The tag by which the AWS Load Balancer Controller knows its target groups. */
const RESOURCE_TAG = 'ingress.k8s.aws/resource';
const MOST_ARNS_PER_CALL = 20;
const REGION_IN_HOSTNAME = /\.([a-z]+(?:-[a-z]+)+-\d+)\.elb\.amazonaws\.com(?:\.cn)?$/;

interface Aws {
  sdk: typeof import('@aws-sdk/client-elastic-load-balancing-v2');
  client: ElasticLoadBalancingV2Client;
  options: { abortSignal: AbortSignal };
}

/** One a region, so that credentials and connections outlast a question. */
const clients = new Map<string | undefined, ElasticLoadBalancingV2Client>();

/** Trouble with AWS is an answer of no. It rejects only when `signal` aborts or the question is not an ALB router's. */
export async function confirmAlbWeights(
  question: unknown,
  signal: AbortSignal,
  resourceTag = RESOURCE_TAG,
): Promise<Answer> {
  const asked = albQuestion.parse(question);
  const aws = await connect(asked.hostname, signal);
  try {
    return await ask(aws, asked, resourceTag);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof SafeError) return no(`could not ask AWS about ${asked.hostname}: ${error.message}`);
    // Only the code: the text of a signature error repeats the request, session token included.
    const { name, code = name } = error as Error & { code?: string };
    const fix = "check the controller's AWS credentials, permissions and region";
    return no(`could not ask AWS about ${asked.hostname} (${code}); ${fix}`);
  }
}

async function connect(hostname: string, abortSignal: AbortSignal): Promise<Aws> {
  const sdk = await import('@aws-sdk/client-elastic-load-balancing-v2');
  const region = REGION_IN_HOSTNAME.exec(hostname)?.[1];
  const { fromNodeProviderChain } = await import('@aws-sdk/credential-providers');
  const { AWS_CONNECTIONS: requestHandler } = await import('../../http/aws-connections.ts');
  const client =
    clients.get(region) ??
    new sdk.ElasticLoadBalancingV2Client({
      ...(region && { region }),
      requestHandler,
      // By itself, the client would hand its connections on to STS but not to IAM Identity Center.
      credentials: fromNodeProviderChain({ clientConfig: { requestHandler } }),
    });
  clients.set(region, client);
  return { sdk, client, options: { abortSignal } };
}

async function ask(aws: Aws, { hostname, targetGroups }: AlbQuestion, resourceTag: string): Promise<Answer> {
  const balancer = await findBalancer(aws, hostname);
  if (!balancer) return no(`AWS has no load balancer named ${hostname}`);
  const actions = await forwardActions(aws, balancer);
  const arns = new Set(actions.flat().flatMap(({ TargetGroupArn }) => TargetGroupArn ?? []));
  const resources = await resourceTags(aws, [...arns], resourceTag);
  // A rule with only one of the two backends is a header route, or its author's way to reach just that Service. One that
  // lacks an Experiment's target group has yet to get it.
  const splits = actions
    .map((action) => new Map(action.map(({ TargetGroupArn, Weight = 1 }) => [resources.get(TargetGroupArn), Weight])))
    .map((weights) =>
      targetGroups.map(({ resource, isExperiment }) => weights.get(resource) ?? (isExperiment ? 0 : undefined)),
    )
    .filter((weights) => !weights.includes(undefined));

  const services = targetGroups.map(({ service }) => service).join(' and ');
  const wanted = targetGroups.map(({ weight }) => weight).join('/');
  if (splits.length === 0) return no(`${hostname} has no rule that forwards to ${services}`);
  const behind = splits.map((weights) => weights.join('/')).find((weights) => weights !== wanted);
  if (behind) return no(`${hostname} still weights ${services} ${behind}, not ${wanted}`);
  const arnOf = (resource: string): string | undefined => [...arns].find((arn) => resources.get(arn) === resource);
  const groups = Object.fromEntries(targetGroups.map(({ service, resource }) => [service, arnOf(resource)]));
  const message = `${hostname} weights ${services} ${wanted}`;
  return { confirmed: true, message, arns: { loadBalancer: balancer, targetGroups: groups } };
}

async function findBalancer({ sdk, client, options }: Aws, hostname: string): Promise<string | undefined> {
  for await (const { LoadBalancers = [] } of sdk.paginateDescribeLoadBalancers({ client }, {}, options)) {
    const found = LoadBalancers.find(({ DNSName }) => DNSName?.toLowerCase() === hostname.toLowerCase());
    if (found) return found.LoadBalancerArn;
  }
  return undefined;
}

/** The target groups of each action of each listener's rules, among which is its default rule. */
async function forwardActions({ sdk, client, options }: Aws, LoadBalancerArn: string): Promise<TargetGroupTuple[][]> {
  const found: TargetGroupTuple[][] = [];
  for await (const { Listeners = [] } of sdk.paginateDescribeListeners({ client }, { LoadBalancerArn }, options)) {
    for (const { ListenerArn } of Listeners) {
      for await (const { Rules = [] } of sdk.paginateDescribeRules({ client }, { ListenerArn }, options)) {
        const actions = Rules.flatMap(({ Actions = [] }) => Actions);
        found.push(...actions.map(({ ForwardConfig }) => ForwardConfig?.TargetGroups ?? []));
      }
    }
  }
  return found;
}

async function resourceTags(
  aws: Aws,
  arns: string[],
  key: string,
): Promise<Map<string | undefined, string | undefined>> {
  const tags = new Map<string | undefined, string | undefined>();
  for (let start = 0; start < arns.length; start += MOST_ARNS_PER_CALL) {
    const command = new aws.sdk.DescribeTagsCommand({ ResourceArns: arns.slice(start, start + MOST_ARNS_PER_CALL) });
    const { TagDescriptions = [] } = await aws.client.send(command, aws.options);
    for (const { ResourceArn, Tags } of TagDescriptions) {
      tags.set(ResourceArn, Tags?.find(({ Key }) => Key === key)?.Value);
    }
  }
  return tags;
}

function no(message: string): Answer {
  return { confirmed: false, message };
}
