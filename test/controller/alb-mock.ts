// The four calls of Elastic Load Balancing that Serin makes, with one item to a page.
// https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A rule's weights, by the tag of each target group. */
type Rule = Record<string, number>;

const tag = (name: string, content: unknown) => `<${name}>${content}</${name}>`;
const list = (name: string, members: string[]) => tag(name, members.map((member) => tag('member', member)).join(''));

export class MockElb {
  /** By DNS name: each listener's rules. */
  balancers: Record<string, Rule[][]> = {};
  /** The code of an error to answer with, or 'hang'. */
  fault: string | undefined;
  /** The Authorization header of each request. */
  signatures: string[] = [];

  readonly #server = createServer(async (request, response) => {
    const query = new URLSearchParams(await text(request));
    this.signatures.push(request.headers.authorization ?? '');
    if (this.fault === 'hang') return;
    response.setHeader('content-type', 'text/xml');
    try {
      const action = query.get('Action');
      response.end(tag(`${action}Response`, tag(`${action}Result`, this.#answer(query))));
    } catch (code) {
      const message = `The request had the token ${request.headers['x-amz-security-token']}`;
      const error = tag('Type', 'Sender') + tag('Code', code) + tag('Message', message);
      response.writeHead(400).end(tag('ErrorResponse', tag('Error', error)));
    }
  });

  async start(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  #answer(query: URLSearchParams): string {
    if (this.fault) throw this.fault;
    if (query.get('Version') !== '2015-12-01') throw 'InvalidParameterValue';
    const page = (name: string, members: string[]) => {
      const next = Number(query.get('Marker') ?? 0) + 1;
      return list(name, members.slice(next - 1, next)) + (next < members.length ? tag('NextMarker', next) : '');
    };
    const [, name = '', index] = (query.get('LoadBalancerArn') ?? query.get('ListenerArn') ?? '').split('|');
    switch (query.get('Action')) {
      case 'DescribeLoadBalancers': {
        const describe = (each: string) => tag('LoadBalancerArn', `arn|${each}`) + tag('DNSName', each);
        return page('LoadBalancers', Object.keys(this.balancers).map(describe));
      }
      case 'DescribeListeners':
        return page('Listeners', this.balancers[name]?.map((_, i) => tag('ListenerArn', `arn|${name}|${i}`)) ?? []);
      case 'DescribeRules':
        return page('Rules', this.balancers[name]?.[Number(index)]?.map(describeRule) ?? []);
      case 'DescribeTags': {
        const arns = [...query].filter(([key]) => key.startsWith('ResourceArns.member.')).map(([, arn]) => arn);
        if (arns.length === 0 || arns.length > 20) throw 'ValidationError';
        return list('TagDescriptions', arns.map(describeTags));
      }
      default:
        throw 'InvalidAction';
    }
  }
}

function describeRule(rule: Rule): string {
  const groups = Object.entries(rule).map(
    ([name, weight]) => tag('TargetGroupArn', `arn|${name}`) + tag('Weight', weight),
  );
  const forward = tag('Type', 'forward') + tag('ForwardConfig', list('TargetGroups', groups));
  return list('Actions', [groups.length > 0 ? forward : tag('Type', 'fixed-response')]);
}

function describeTags(arn: string): string {
  const tags = { 'ingress.k8s.aws/stack': 'shop/a', 'ingress.k8s.aws/resource': arn.split('|')[1] };
  const members = Object.entries(tags).map(([key, value]) => tag('Key', key) + tag('Value', value));
  return tag('ResourceArn', arn) + list('Tags', members);
}
