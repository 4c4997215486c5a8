import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { confirmAlbWeights } from '../../src/controllers/rollout/alb-prober.ts';
import { ARMS, World } from '../routers/harness.ts';
import { MockElb } from './alb-mock.ts';

const HOST = 'k8s-shop-a-123.eu-west-2.elb.amazonaws.com';
const elb = new MockElb();
const split = (canary: number) => ({ 'shop/a-canary:80': canary, 'shop/a-stable:80': 100 - canary });

/** What the ALB router asks once it has written a weight of 30. */
function ask(hostname = HOST, signal = new AbortController().signal) {
  const world = new World({ trafficRouting: { alb: { ingress: 'a', servicePort: 80 } }, verifyWeights: true });
  world.split(30);
  world.edit('a', (each) => (each.status = { loadBalancer: { ingress: [{ hostname }] } }));
  const { confirmed } = world.read().splitters[0] as any;
  return confirmAlbWeights(confirmed.question, signal);
}

beforeAll(async () => {
  for (const name of Object.keys(process.env).filter((each) => each.startsWith('AWS_'))) vi.stubEnv(name, undefined);
  const environment = {
    AWS_ENDPOINT_URL: await elb.start(),
    AWS_ACCESS_KEY_ID: 'fake',
    AWS_SECRET_ACCESS_KEY: 'fake',
    AWS_SESSION_TOKEN: 'fake-token',
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
});

beforeEach(() => {
  Object.assign(elb, { balancers: {}, fault: undefined, signatures: [] });
});

afterAll(() => {
  elb.stop();
  vi.unstubAllEnvs();
});

const crowd = Array.from({ length: 25 }, (_, index) => ({ [`shop/b-other-${index}:80`]: 1 }));

test.each([
  ['every rule has the weights', [[split(30), {}], [split(30)]], true, 'weights stable and canary 70/30'],
  [
    'a later listener is behind',
    [[split(30)], [{}, split(10)]],
    false,
    'still weights stable and canary 90/10, not 70/30',
  ],
  ['there is a header route too', [[{ 'shop/a-canary:80': 100 }, split(30)]], true, 'weights stable and canary 70/30'],
  ['there are many other groups', [[...crowd, split(30)]], true, 'weights stable and canary 70/30'],
  [
    'the canary has no group yet',
    [[{ 'shop/a-stable:80': 70 }]],
    false,
    'has no rule that forwards to stable and canary',
  ],
  ['nothing is forwarded', [[{}]], false, 'has no rule that forwards to stable and canary'],
])('when %s', async (_, listeners, confirmed, message) => {
  elb.balancers = { 'other.example.com': [[split(99)]], [HOST]: listeners };
  const targetGroups = { stable: 'arn|shop/a-stable:80', canary: 'arn|shop/a-canary:80' };
  const arns = confirmed ? { loadBalancer: `arn|${HOST}`, targetGroups } : undefined;
  expect(await ask()).toEqual({ confirmed, message: `${HOST} ${message}`, arns });
});

test("an experiment's backend is confirmed only once every listener has it", async () => {
  const setup = { trafficRouting: { alb: { ingress: 'a', servicePort: 80 } }, verifyWeights: true, arms: ARMS };
  const world = new World(setup);
  world.apply({ weight: 0, arms: { 'trial-a': 5 }, routes: [] });
  world.edit('a', (each) => (each.status = { loadBalancer: { ingress: [{ hostname: HOST }] } }));
  const { question } = (world.read().splitters[0] as any).confirmed;
  const withExperiment = { 'shop/a-canary:80': 0, 'shop/a-stable:80': 95, 'shop/a-trial-a:80': 5 };
  elb.balancers = { [HOST]: [[withExperiment], [split(0)]] };
  expect((await confirmAlbWeights(question, new AbortController().signal)).message).toContain('100/0/0, not 95/0/5');
  elb.balancers = { [HOST]: [[withExperiment], [withExperiment]] };
  expect((await confirmAlbWeights(question, new AbortController().signal)).confirmed).toBe(true);
});

test.each([
  [HOST, 'eu-west-2'],
  ['internal-a-1.us-gov-west-1.elb.amazonaws.com', 'us-gov-west-1'],
  ['lb.example.com', 'us-east-1'],
])('looks for %s in %s', async (hostname, region) => {
  expect(await ask(hostname)).toEqual({ confirmed: false, message: `AWS has no load balancer named ${hostname}` });
  expect(elb.signatures).toEqual([expect.stringContaining(`/${region}/elasticloadbalancing/`)]);
});

test.each(['AccessDenied', 'SignatureDoesNotMatch'])('reports %s without its text', async (code) => {
  elb.fault = code;
  expect(await ask()).toEqual({
    confirmed: false,
    message: `could not ask AWS about ${HOST} (${code}); check the controller's AWS credentials, permissions and region`,
  });
});

test('gives up when the signal aborts', async () => {
  elb.fault = 'hang';
  const stop = new AbortController();
  const answer = ask(HOST, stop.signal);
  await vi.waitUntil(() => elb.signatures.length > 0, { timeout: 30_000 });
  stop.abort(new Error('stopped'));
  await expect(answer).rejects.toThrow('stopped');
});
