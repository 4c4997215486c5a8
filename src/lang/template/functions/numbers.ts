import { type Call, type Functions, fn, type TemplateFunction } from './function.ts';

/** Folds its arguments from the left. Sprig's functions without an `f` cut them to whole numbers first. */
function folding(kind: 'whole' | 'number', step: (a: number, b: number) => number): TemplateFunction {
  return fn([kind, 'rest'], (first, rest, call) => {
    const result = rest.reduce<number>((sum, next) => step(sum, call.as(kind, next)), first);
    return Number.isFinite(result) ? result : call.refuse('divides by zero, or gives too large a number');
  });
}

function sequence(from: number, to: number, step: number, call: Call): number[] {
  const length = step === 0 ? 0 : Math.ceil((to - from) / step);
  call.pay(8 * length);
  return Array.from({ length }, (_, i) => from + i * step);
}

export const NUMBERS: Functions = {
  int: fn(['whole'], (number) => number),
  int64: fn(['whole'], (number) => number),
  atoi: fn(['whole'], (number) => number),
  float64: fn(['number'], (number) => number),
  add1: fn(['whole'], (number) => number + 1),
  add: folding('whole', (a, b) => a + b),
  sub: folding('whole', (a, b) => a - b),
  mul: folding('whole', (a, b) => a * b),
  div: folding('whole', (a, b) => Math.trunc(a / b)),
  mod: folding('whole', (a, b) => a % b),
  max: folding('whole', Math.max),
  min: folding('whole', Math.min),
  addf: folding('number', (a, b) => decimal(a + b)),
  subf: folding('number', (a, b) => decimal(a - b)),
  mulf: folding('number', (a, b) => decimal(a * b)),
  divf: folding('number', (a, b) => a / b),
  maxf: folding('number', Math.max),
  minf: folding('number', Math.min),
  floor: fn(['number'], (number) => Math.floor(number)),
  ceil: fn(['number'], (number) => Math.ceil(number)),
  round: fn(['number', 'whole'], (number, places) => Math.round(number * 10 ** places) / 10 ** places),
  until: fn(['whole'], (count, call) => sequence(0, count, Math.sign(count), call)),
  untilStep: fn(['whole', 'whole', 'whole'], sequence),
};

/** Sprig reckons in decimals, so that 0.1 and 0.2 make 0.3. */
function decimal(number: number): number {
  return Number(number.toPrecision(15));
}
