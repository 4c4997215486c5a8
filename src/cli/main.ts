#!/usr/bin/env node
import { report, run } from './program.ts';
import { processTerminal } from './terminal/terminal.ts';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code !== 'EPIPE') process.exitCode = report(error, processTerminal);
  process.exit();
});

const code = await run(process.argv.slice(2), processTerminal);
// A command may have set a code of its own.
if (code !== 0) process.exitCode = code;
