import { intercept, isWrite } from '../../src/cluster/intercept.ts';
import type { Cluster } from '../../src/cluster/port.ts';
import type { Budget } from '../../src/runtime/budget.ts';
import type { Connection } from './connection.ts';

/** The same budget, telling the connection of each write as it begins to wait. */
export function watched(budget: Budget, connection: Connection): Budget {
  const limit: Budget['limit'] = (...args): Cluster =>
    intercept(budget.limit(...args), (call, send) => (isWrite(call) ? connection.decided(call, send) : send()));
  return { limit, msUntil: (requests) => budget.msUntil(requests) } as Budget;
}
