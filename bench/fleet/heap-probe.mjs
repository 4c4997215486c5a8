// Loaded into the controller by usage.ts's PROBE. It answers any message with the memory in use after a full collection.
import { setTimeout as delay } from 'node:timers/promises';

process.on('message', async () => {
  globalThis.gc();
  // Finalizers run in between, and let go of more.
  await delay(100);
  globalThis.gc();
  process.send(process.memoryUsage());
});
process.channel.unref();
