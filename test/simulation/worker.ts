// A child process that answers each batch of seeds with its summary.
import { type Batch, runBatch } from './summary.ts';

process.on('message', async (batch: Batch) => process.send?.(await runBatch(batch)));
