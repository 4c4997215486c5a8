/** A small seeded generator (SplitMix32), so that a seed means the same on every machine. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x2c9277b5) ^ 0x5bd1e995;
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  /** A whole number. Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Repeat a choice to make it likelier. */
  pick<const T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  maybe<const T>(probability: number, choices: readonly T[]): T | undefined {
    return this.chance(probability) ? this.pick(choices) : undefined;
  }

  weighted<T extends string>(weights: Partial<Record<T, number>>): T {
    const entries = Object.entries(weights) as [T, number][];
    return this.pick(entries.flatMap(([choice, weight]) => Array<T>(weight).fill(choice)));
  }
}
