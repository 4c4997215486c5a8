// Cleans up after a Sandbox however its owner ends, since even SIGKILL closes the pipe that this reads.
// Each line is "+PID" for a process group that started, or "-PID" for one that ended.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';

const groups = new Set();
for await (const line of createInterface({ input: process.stdin })) {
  if (line.startsWith('+')) groups.add(Number(line.slice(1)));
  else groups.delete(Number(line.slice(1)));
}
for (const group of groups) {
  try {
    process.kill(-group, 'SIGKILL');
  } catch {
    // It ended by itself.
  }
}
rmSync(process.argv[2], { recursive: true, force: true, maxRetries: 10 });
