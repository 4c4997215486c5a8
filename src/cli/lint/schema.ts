import { jsonSchema } from '../../lint/schema.ts';
import type { Terminal } from '../terminal/terminal.ts';

export async function printSchema({ stdout }: Terminal): Promise<void> {
  stdout.write(`${JSON.stringify(jsonSchema(), null, 2)}\n`);
}
