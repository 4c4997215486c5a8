/** A map that forgets what was set longest ago, once its entries weigh more than a limit. It always keeps the last. */
export class Recent<K, V> {
  readonly #entries = new Map<K, V>();
  readonly #limit: number;
  readonly #weightOf: (value: V) => number;
  #weight = 0;

  constructor(limit: number, weightOf: (value: V) => number = () => 1) {
    this.#limit = limit;
    this.#weightOf = weightOf;
  }

  get(key: K): V | undefined {
    return this.#entries.get(key);
  }

  set(key: K, value: V): void {
    this.#delete(key);
    this.#weight += this.#weightOf(value);
    if (this.#weight > this.#limit) this.#makeRoom();
    this.#entries.set(key, value);
  }

  #makeRoom(): void {
    for (const oldest of this.#entries.keys()) {
      this.#delete(oldest);
      if (this.#weight <= this.#limit) return;
    }
  }

  #delete(key: K): void {
    if (this.#entries.has(key)) this.#weight -= this.#weightOf(this.#entries.get(key) as V);
    this.#entries.delete(key);
  }
}
