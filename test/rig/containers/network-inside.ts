// Runs in a pod's network namespace, which it keeps alive. Its argument lists where to listen, and where to pass that on.
import { once } from 'node:events';
import { relayTo } from '../relay.ts';

for (const { listen, target } of JSON.parse(process.argv[2] as string))
  await once(relayTo(target).listen(listen), 'listening');
console.log('Relaying');
