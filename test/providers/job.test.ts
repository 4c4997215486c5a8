// A Job's server is the API server, which a mock plays here. test/controller/analysis/jobs.test.ts follows a Job's life.
import { onTestFinished } from 'vitest';
import { KubeCluster } from '../../src/cluster/kube/cluster.ts';
import { Transport } from '../../src/cluster/kube/transport.ts';
import { CREDENTIAL, describeProvider } from './suite.ts';

const job = (status: object) => ({ status: 201, json: { metadata: { name: 'smoke', namespace: 'shop' }, status } });

function clusterAt(address: string) {
  const credentials = async () => ({ headers: { authorization: `Bearer ${CREDENTIAL}` }, tls: {} });
  const cluster = new KubeCluster(new Transport({ server: new URL(address), proxy: undefined, credentials }));
  onTestFinished(() => cluster.close());
  return cluster;
}

const TRUSTED = "the server is the operator's own API server, not one that a template names";

describeProvider('Job', {
  at: (address) => ({ provider: { job: { spec: {} } }, cluster: clusterAt(address) }),
  first: ({ url }) => (url.pathname.endsWith('/pods') ? { json: { metadata: {}, items: [] } } : undefined),
  good: job({ conditions: [{ type: 'Complete', status: 'True' }] }),
  reading: { type: 'verdict', phase: 'Successful', metadata: { 'job-name': 'smoke' } },
  empty: { answer: job({}), type: 'pending' },
  failure: (message) => ({ status: 403, json: { kind: 'Status', message } }),
  timeoutSeconds: 30,
  words: { refused: 'Cannot create Job', cutShort: 'other side closed' },
  skip: {
    'refuses a reply with too many values before it parses them': TRUSTED,
    'has no quarrel with settings that work': "it has no check: the API server judges a Job's spec",
    "stores its numbers and status codes, and none of the server's text": TRUSTED,
    'refuses JSON of another shape': TRUSTED,
    'refuses an oversized reply without waiting for its end': TRUSTED,
    'does not connect to a denied address': TRUSTED,
    'does not follow a redirect to a denied address': TRUSTED,
    'takes no credential to another origin': "the cluster's client follows no redirect",
    'hangs up at its time limit': "the limit is that of the cluster's client, which runs on the wall clock",
    'stops when it is no longer wanted': 'a write is not taken back half way; cancel() deletes the Job',
  },
});
