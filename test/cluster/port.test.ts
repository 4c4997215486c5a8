import { describe } from 'vitest';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { testPort, UNSERVED } from './port-suite.ts';

describe('the embedded cluster', () => {
  testPort(async () => {
    const cluster = new EmbeddedCluster();
    cluster.setServed(UNSERVED, false);
    const until = async (what, condition) => {
      for (let second = 0; !(await condition()); second++) {
        if (second === 60) throw new Error(`gave up waiting for ${what}`);
        await cluster.clock.advance(1000);
      }
    };
    return { cluster, namespace: 'shop', until };
  });
});
