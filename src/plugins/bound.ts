import { createContext, Script } from 'node:vm';

const LONGEST_MS = 5000;
const context = createContext({ call: undefined });
const script = new Script('call()');

/** Ends a synchronous call that loops, for a command that calls a router plugin on its own thread. It is no sandbox. */
export function bounded<T>(call: () => T, timeout = LONGEST_MS): T {
  try {
    context.call = call;
    return script.runInContext(context, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`it computed for ${timeout / 1000}s without returning`);
  } finally {
    context.call = undefined;
  }
}
