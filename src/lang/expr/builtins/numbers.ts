import type { Operand } from '../values/operand.ts';
import { builtins, type Call } from './builtin.ts';

const bitwise =
  (operate: (a: bigint, b: bigint) => bigint) =>
  (_: Call, a: Operand, b: Operand): number =>
    Number(BigInt.asIntN(64, operate(BigInt(a.integer()), BigInt(b.integer()))));

const shift =
  (operate: (a: bigint, places: bigint) => bigint) =>
  (call: Call, a: Operand, places: Operand): number => {
    if (places.integer() < 0) places.refuse('one that is not negative');
    return bitwise(operate)(call, a, places.part(Math.min(places.integer(), 64)));
  };

export const NUMBERS = builtins({
  'abs(number)': (_, number) => Math.abs(number.number()),
  'ceil(number)': (_, number) => Math.ceil(number.number()),
  'floor(number)': (_, number) => Math.floor(number.number()),
  'round(number)': (_, number) => Math.sign(number.number()) * Math.round(Math.abs(number.number())),
  'isNaN(number)': (_, number) => Number.isNaN(number.number()),
  'isInf(number)': (_, number) => Math.abs(number.number()) === Number.POSITIVE_INFINITY,
  'max(...numbers)': (call) => extreme(call, (a, b) => a > b),
  'min(...numbers)': (call) => extreme(call, (a, b) => a < b),
  'sum(list, predicate?)': (call, list) => total(list.list().map((item, index) => call.apply(item, index).number())),
  'mean(...numbers)': (call) => mean(numbersIn(call)),
  'median(...numbers)': median,
  'bitand(a, b)': bitwise((a, b) => a & b),
  'bitor(a, b)': bitwise((a, b) => a | b),
  'bitxor(a, b)': bitwise((a, b) => a ^ b),
  'bitnand(a, b)': bitwise((a, b) => a & ~b),
  'bitnot(a)': (_, a) => -a.integer() - 1,
  'bitshl(a, places)': shift((a, places) => a << places),
  'bitshr(a, places)': shift((a, places) => a >> places),
  'bitushr(a, places)': shift((a, places) => BigInt.asUintN(64, a) >> places),
});

/** The arguments may be numbers, lists of them, or both. */
function numbersIn(call: Call): number[] {
  return call.args.flatMap((arg) => (Array.isArray(arg.value) ? arg.leaves() : [arg])).map((each) => each.number());
}

function extreme(call: Call, beats: (a: number, b: number) => boolean): number | null {
  return numbersIn(call).reduce<number | null>(
    (best, next) => (best === null || beats(next, best) ? next : best),
    null,
  );
}

function total(numbers: number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}

function mean(numbers: number[]): number {
  return numbers.length === 0 ? 0 : total(numbers) / numbers.length;
}

function median(call: Call): number {
  const numbers = numbersIn(call);
  // Go sorts NaN first.
  const sorted = [
    ...numbers.filter(Number.isNaN),
    ...Float64Array.from(numbers.filter((n) => !Number.isNaN(n))).sort(),
  ];
  return mean(sorted.slice(Math.floor((sorted.length - 1) / 2), Math.floor(sorted.length / 2) + 1));
}
