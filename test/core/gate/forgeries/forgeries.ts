// The ways in which code might try to get round the gate. The type checker must refuse each marked line, and no other.
import type { Change } from '../../../../src/api/changes.ts';
import type { Gate, Write } from '../../../../src/core/gate/gate.ts';
import type { Move } from '../../../../src/core/gate/moves.ts';

declare const change: Change;
declare const write: Write & { verb: 'patch' };
declare const gate: Gate;
declare const move: Move;

export const passedOn: Write = write;
export const described: Write = change; // refused
export const branded: Write = { ...change, admitted: true }; // refused
export const altered: Write = { ...write, patch: { spec: { replicas: 0 } } }; // refused
write.patch = { spec: { replicas: 0 } }; // refused
write.patch.spec = { replicas: 0 }; // refused
gate.moves.push(move); // refused
